"use strict";

// The report's data, and the wording that the charts and the table share.

const data = JSON.parse(document.getElementById("data").textContent);
const about = data.about;

// A time is in seconds since 1970, and its offset is that of the report's zone at that time.
const rows = data.rows.map(([time, offset, fate, trouble, gone, late, notice, deadline, took, killed, texts, steps, jobs, users]) => {
  const [cause, node, vm, array, size, cluster, rehearsal, detail, grace, file] = texts;
  return {
    time, offset, fate, trouble, gone, late, notice, deadline, took, killed, steps, users,
    cause, node, vm, array, size, cluster, rehearsal, detail, grace, file,
    jobs: jobs.map(([id, task, user, name, story]) => ({ id, task, user, name, story: data.stories[story] })),
  };
}).reverse().sort((a, b) => b.time - a.time);
const real = rows.filter((row) => !row.rehearsal);

// The shapes tell them apart on paper, and for those who do not see the colours.
const FATES = {
  "released": { colour: "#3d9a8b", shape: "circle" },
  "idle": { colour: "#9fb3ad", shape: "circle" },
  "save cut short": { colour: "#1859a9", shape: "triangle" },
  "late": { colour: "#d4145a", shape: "rectRot" },
  "unconfirmed": { colour: "#e3b505", shape: "rect" },
  "gave up data": { colour: "#e8731a", shape: "triangle" },
  "locks-dropped": { colour: "#d98ba8", shape: "rectRounded" },
  "held": { colour: "#b3261e", shape: "rectRot" },
  "unfinished": { colour: "#7a4fc0", shape: "crossRot" },
  "crashed": { colour: "#8a6b4f", shape: "star" },
  "vanished": { colour: "#1c2430", shape: "cross" },
};

const isSilent = (row) => ["vanished", "crashed", "idle"].includes(row.fate);
const isTrouble = (row) => row.trouble && !row.rehearsal;
const hasEnded = (row) => !isSilent(row) && row.fate !== "unfinished";
const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en-US");
const count = (many, noun) => `${number(many)} ${noun}${many === 1 ? "" : "s"}`;
const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ");
const zoneOf = (offset) => `${offset < 0 ? "-" : "+"}${clock(Math.abs(offset)).slice(11, 16)}`;
const timeOf = (row) => `${clock(row.time + row.offset)} ${zoneOf(row.offset)}`;
const nameOf = (row) => row.node || row.vm;

function duration(millis) {
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (millis < 120000) return `${Math.round(millis / 100) / 10} s`;
  if (millis < 7200000) return `${Math.round(millis / 60000)} min`;
  return `${Math.round(millis / 3600000)} h`;
}

function noticeOf(row) {
  if (row.notice === null) return "";
  return row.notice === 0 ? "none" : duration(row.notice);
}

function some(items, most, separator) {
  if (items.length <= most + 1) return items.join(separator);
  return `${items.slice(0, most).join(separator)}${separator}+${number(items.length - most)}\u00a0more`;
}

// The only way by which a record's text reaches the page.
function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}
