
// The figures, the chosen node and the table.

const PAGE = 25;
const MORE = 200;
const MOST_ON_PAPER = 2000;
const MOST_ANSWERS = 5;
const spare = (row) => (row.gone && row.deadline !== null && row.notice !== 0 ? row.deadline - row.took : Number.MAX_VALUE);
// The rows are the latest first, and a sort keeps that order among equals.
const ORDERS = {
  "trouble first": (a, b) => isTrouble(b) - isTrouble(a),
  "latest first": () => 0,
  "earliest first": (a, b) => a.time - b.time,
  "slowest first": (a, b) => b.took - a.took,
  "least to spare": (a, b) => spare(a) - spare(b),
  "shortest notice": (a, b) => (a.notice ?? Number.MAX_VALUE) - (b.notice ?? Number.MAX_VALUE),
};
const table = { matches: [], shown: PAGE, chosen: null };

function showList(id, items, most = 50) {
  const section = byId(id);
  section.hidden = items.length === 0;
  const list = section.querySelector("ul");
  for (const item of items.slice(0, most)) add(list, "li", item);
  if (items.length > most) add(list, "li", `and ${number(items.length - most)} more, which --json has`);
}

function showFigures() {
  const troubled = real.filter(isTrouble).length;
  const figures = [
    [number(about.nodes), about.nodes === 1 ? "node went" : "nodes went"],
    [number(real.length - troubled), "with no harm"],
    [number(troubled), "with trouble", troubled > 0],
    [number(about.jobs), about.jobs === 1 ? "job hit" : "jobs hit"],
    [number(about.lostJobs), "with no requeue seen", about.lostJobs > 0],
    [about.abandoned || "none", "data given up", about.abandoned !== ""],
  ];
  for (const [value, label, isBad] of figures) {
    const figure = add(byId("figures"), "div", "", isBad ? "bad" : "");
    add(figure, "dt", label);
    add(figure, "dd", value);
  }
}

function showCost() {
  byId("cost").hidden = !about.cost && about.sizes.length < 2;
  byId("cost").querySelector("p").textContent = about.cost;
  for (const [place, cells] of about.sizes.length < 2 ? [] : about.sizes.entries()) {
    const line = add(byId("sizes"), "div");
    line.setAttribute("role", "row");
    for (const cell of cells) add(line, "span", cell).setAttribute("role", place ? "cell" : "columnheader");
  }
}

function describeJob(job) {
  const about = [job.name, job.user].filter(Boolean).join(", ");
  return `${job.task || job.id}${about ? ` (${about})` : ""} ${job.story}`;
}

function choose(row) {
  table.chosen = row;
  byId("one").hidden = !row;
  if (!row) return;
  byId("one-title").textContent = `One eviction: ${nameOf(row)}, ${row.fate}${row.rehearsal ? ` (${row.rehearsal})` : ""}`;
  drawSteps(row);
  const facts = {
    [isSilent(row) ? "Last heard of" : "Began"]: timeOf(row),
    "Event": row.cause + (row.notice === null ? "" : row.notice === 0 ? ", no notice" : `, ${noticeOf(row)} notice`),
    "VM": [row.vm, row.size, row.array && `array ${row.array}`, row.cluster && `cluster ${row.cluster}`].filter(Boolean).join(", "),
    "Grace": row.grace,
    "Detail": row.detail,
    "Killed": row.killed ? `${number(row.killed)} ${row.killed === 1 ? "process" : "processes"} that outlasted the grace` : "",
    "Jobs": wantedFirst(row.jobs).map(describeJob).join("\n"),
    "File": row.file,
  };
  byId("facts").replaceChildren();
  for (const [name, value] of Object.entries(facts)) {
    if (value) {
      add(byId("facts"), "dt", name);
      // A long list scrolls, by the keyboard too.
      add(byId("facts"), "dd", value).tabIndex = name === "Jobs" ? 0 : -1;
    }
  }
  for (const line of document.querySelectorAll("tbody tr")) {
    line.classList.toggle("chosen", table.matches[line.sectionRowIndex] === row);
  }
}

function chooseAndLook(row) {
  choose(row);
  byId("one").scrollIntoView({ block: "nearest" });
}

// The rule of report --job. After a dot comes Slurm's step or OpenPBS's server, but Grid Engine's task.
function idMatcher(typed) {
  const beforeDot = (text) => text.replace(/^([^.]+)\..*/s, "$1");
  const whole = typed.replaceAll("[]", ""), short = beforeDot(typed).replaceAll("[]", "");
  const first = typed.charCodeAt(0);
  return (id) => {
    if (id === "" || (first < 65 && id.charCodeAt(0) !== first)) return false;
    const dotsMatter = /^\d+\.\d+$/.test(id), sought = dotsMatter ? whole : short;
    return sought === (dotsMatter ? id : beforeDot(id)).toLowerCase() || sought === /^\d*/.exec(id)[0];
  };
}

const wanted = (id) => byId(id).value.trim().toLowerCase();

function jobMatcher() {
  const id = wanted("by-job"), name = wanted("by-name"), user = wanted("by-user");
  const isId = idMatcher(id);
  return (job) => (!id || isId(job.id) || isId(job.task))
    && (!name || job.name.toLowerCase().includes(name))
    && (!user || job.user.toLowerCase() === user);
}

function wantedFirst(jobs) {
  const isWanted = jobMatcher();
  return [...jobs.filter(isWanted), ...jobs.filter((job) => !isWanted(job))];
}

function filter() {
  const node = wanted("by-node"), user = wanted("by-user"), outcome = byId("by-outcome").value;
  const needsJob = wanted("by-job") || wanted("by-name"), isWanted = jobMatcher();
  const troubleOnly = byId("by-trouble").checked;
  table.matches = rows.filter((row) =>
    (!troubleOnly || isTrouble(row))
    && (!outcome || row.fate === outcome || (outcome === "late" && row.late))
    && (!node || [row.node, row.vm, row.array, row.size, row.cluster].some((text) => text.toLowerCase().includes(node)))
    && (needsJob ? row.jobs.some(isWanted) : !user || row.users.some((one) => one.toLowerCase() === user)));
  answer(wanted("by-job") ? table.matches : [], isWanted);
  table.matches.sort(ORDERS[byId("sort").value]);
  table.shown = PAGE;
  showRows();
  choose(table.matches.includes(table.chosen) ? table.chosen : table.matches[0]);
}

// What became of the job that was searched for, the last time that it was hit.
function answer(latestFirst, isWanted) {
  const jobs = new Map();
  for (const row of latestFirst) {
    for (const job of row.jobs.filter(isWanted)) {
      const key = `${row.cluster} ${job.id}`;
      if (!jobs.has(key)) jobs.set(key, `Job ${describeJob(job)}${row.cluster && `, in the cluster ${row.cluster}`}.`);
    }
  }
  byId("answer").replaceChildren();
  for (const sentence of [...jobs.values()].slice(0, MOST_ANSWERS)) add(byId("answer"), "li", sentence);
  if (jobs.size > MOST_ANSWERS) add(byId("answer"), "li", `and ${number(jobs.size - MOST_ANSWERS)} more, in the rows below`);
}

function showRow(body, row) {
  const line = add(body, "tr", "", row === table.chosen ? "chosen" : "");
  line.addEventListener("click", () => chooseAndLook(row));
  const names = add(line, "td");
  add(names, "button", nameOf(row)).type = "button";
  if (row.vm !== nameOf(row)) add(names, "small", row.vm);
  const outcome = add(line, "td");
  add(outcome, "span", row.fate, isTrouble(row) ? "fate bad" : "fate").style.setProperty("--colour", row.rehearsal ? "#b8c0cc" : FATES[row.fate].colour);
  if (row.rehearsal) add(outcome, "small", `rehearsal: ${row.rehearsal}`);
  add(line, "td", timeOf(row), "time");
  add(line, "td", row.cause, "event");
  add(line, "td", noticeOf(row), "number").dataset.label = "Notice";
  add(line, "td", row.gone ? duration(row.took) : hasEnded(row) ? "never" : "", "number").dataset.label = "Release";
  // What was searched for must not hide behind "and 7 more".
  const jobs = wantedFirst(row.jobs);
  add(line, "td", some(jobs.map((one) => one.task || one.id), 2, ", ")).dataset.label = "Jobs";
  add(line, "td", some(row.users, 2, ", ")).dataset.label = "Users";
}

function showRows() {
  const body = document.querySelector("tbody");
  body.replaceChildren();
  const shown = table.matches.slice(0, table.shown);
  for (const row of shown) showRow(body, row);
  byId("more").hidden = shown.length === table.matches.length;
  const filters = ["node", "job", "name", "user", "outcome"].filter((key) => wanted(`by-${key}`)).map((key) => `${key} "${wanted(`by-${key}`)}"`);
  if (byId("by-trouble").checked) filters.push("trouble");
  const which = filters.length ? ` for ${filters.join(" and ")}` : "";
  byId("count").textContent = shown.length === 0
    ? `Nothing is found${which}.`
    : `${number(shown.length)} of ${number(table.matches.length)}${which}: ${byId("sort").value}.`
      + (shown.length < table.matches.length ? ` ${number(table.matches.length - shown.length)} are left out.` : "");
  if (shown.length) add(byId("count"), "span", " Choose one to see its steps above.", "screen");
}

byId("scope").textContent = about.scope;
byId("as-of").textContent = `, as of ${about.asOf}`;
byId("doubt").textContent = about.doubt;
byId("remarks").querySelector("h2").textContent = real.length ? "Also" : "Why there is nothing to show";
showList("advice", about.advice);
showList("saves", about.saves);
showCost();
showList("damaged", about.damaged, 200);
showList("remarks", about.remarks);
byId("figures").hidden = byId("charts").hidden = real.length === 0;
byId("one").hidden = byId("nodes").hidden = rows.length === 0;
if (real.length) {
  showFigures();
  drawOverTime();
  drawNotices(chooseAndLook);
}
if (rows.length) {
  const outcomes = new Set([...fatesIn(rows), ...fatesIn(rows, kindOf)]);
  for (const outcome of outcomes) add(byId("by-outcome"), "option", outcome);
  for (const order of Object.keys(ORDERS)) add(byId("sort"), "option", order);
  filter();
  const withSteps = table.matches.filter((row) => row.steps.length);
  choose(withSteps.find((row) => isTrouble(row) && hasEnded(row)) ?? withSteps[0] ?? rows[0]);
  byId("filters").addEventListener("input", filter);
  byId("more").addEventListener("click", () => {
    table.shown += MORE;
    showRows();
  });
  let onScreen;
  addEventListener("beforeprint", () => {
    onScreen = table.shown;
    table.shown = Math.max(onScreen, MOST_ON_PAPER);
    showRows();
  });
  addEventListener("afterprint", () => {
    table.shown = onScreen;
    showRows();
  });
}
