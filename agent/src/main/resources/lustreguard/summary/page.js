
// The figures, the chosen node and the table.

const PAGE = 25;
const MORE = 200;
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
    [number(real.length - troubled), "released cleanly"],
    [number(troubled), "with trouble", troubled > 0],
    [number(about.jobs), about.jobs === 1 ? "job hit" : "jobs hit"],
    [number(about.lostJobs), "not requeued", about.lostJobs > 0],
    [about.abandoned || "none", "data given up", about.abandoned !== ""],
  ];
  for (const [value, label, isBad] of figures) {
    const figure = add(byId("figures"), "div", "", isBad ? "bad" : "");
    add(figure, "dt", label);
    add(figure, "dd", value);
  }
}

function describeJob(job) {
  const about = [job.name, job.user].filter(Boolean).join(", ");
  return `${job.task || job.id}${about ? ` (${about})` : ""}: ${job.requeued ? "requeued" : "not requeued"}`;
}

function choose(row) {
  table.chosen = row;
  byId("one-title").textContent = `One eviction: ${nameOf(row)}, ${row.fate}${row.rehearsal ? ` (${row.rehearsal})` : ""}`;
  drawSteps(row);
  const facts = {
    [isSilent(row) ? "Last heard of" : "Began"]: `${clock(row.time)} ${about.zone}`,
    "Event": row.cause + (row.notice === null ? "" : row.notice === 0 ? ", no notice" : `, ${noticeOf(row)} notice`),
    "VM": [row.vm, row.size, row.array && `array ${row.array}`].filter(Boolean).join(", "),
    "Detail": row.detail,
    "Killed": row.killed ? `${number(row.killed)} ${row.killed === 1 ? "process" : "processes"} that outlasted the grace` : "",
    "Jobs": some(row.jobs.map(describeJob), 12, "\n"),
    "File": row.file,
  };
  byId("facts").replaceChildren();
  for (const [name, value] of Object.entries(facts)) {
    if (value) {
      add(byId("facts"), "dt", name);
      add(byId("facts"), "dd", value);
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

// An id is found whole, so that 12 is not 123. An array's number finds its tasks.
function isJob(job, wanted) {
  const isId = (id) => id.toLowerCase().startsWith(wanted) && !/^\d/.test(id.slice(wanted.length));
  return isId(job.id) || isId(job.task) || (!/^\d+$/.test(wanted) && job.name.toLowerCase().includes(wanted));
}

const wanted = (id) => byId(id).value.trim().toLowerCase();

function filter() {
  const node = wanted("by-node"), job = wanted("by-job"), user = wanted("by-user");
  const troubleOnly = byId("by-trouble").checked;
  const has = (texts, part) => texts.some((text) => text.toLowerCase().includes(part));
  table.matches = rows.filter((row) =>
    (!troubleOnly || isTrouble(row))
    && (!node || has([row.node, row.vm, row.array, row.size], node))
    && (!job || row.jobs.some((one) => isJob(one, job)))
    && (!user || has(row.users, user) || row.jobs.some((one) => has([one.user], user))));
  // Trouble first, so that it is on the first screen and on paper.
  table.matches = [...table.matches.filter(isTrouble), ...table.matches.filter((row) => !isTrouble(row))];
  table.shown = PAGE;
  showRows();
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
  add(line, "td", clock(row.time), "time");
  add(line, "td", row.cause, "event");
  add(line, "td", noticeOf(row), "number").dataset.label = "Notice";
  add(line, "td", hasEnded(row) ? duration(row.took) : "", "number").dataset.label = "Release";
  // What was searched for must not hide behind "and 7 more".
  const job = wanted("by-job");
  const jobs = job ? [...row.jobs].sort((a, b) => isJob(b, job) - isJob(a, job)) : row.jobs;
  add(line, "td", some(jobs.map((one) => one.task || one.id), 2, ", ")).dataset.label = "Jobs";
  add(line, "td", some(row.users, 2, ", ")).dataset.label = "Users";
}

function showRows() {
  const body = document.querySelector("tbody");
  body.replaceChildren();
  const shown = table.matches.slice(0, table.shown);
  for (const row of shown) showRow(body, row);
  byId("more").hidden = shown.length === table.matches.length;
  const filters = ["node", "job", "user"].filter((key) => wanted(`by-${key}`)).map((key) => `${key} "${wanted(`by-${key}`)}"`);
  if (byId("by-trouble").checked) filters.push("trouble");
  const which = filters.length ? ` for ${filters.join(" and ")}` : "";
  byId("count").textContent = shown.length === 0
    ? `Nothing is found${which}.`
    : `${number(shown.length)} of ${number(table.matches.length)}${which}: trouble first, then the latest.`;
  if (shown.length) add(byId("count"), "span", " Choose one to see its steps above.", "screen");
}

byId("scope").textContent = about.scope;
byId("as-of").textContent = `, as of ${about.asOf}`;
byId("time-heading").textContent = `Time (${about.zone})`;
byId("remarks").querySelector("h2").textContent = real.length ? "Also" : "Why there is nothing to show";
showList("advice", about.advice);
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
  filter();
  const withSteps = table.matches.filter((row) => row.steps.length);
  choose(withSteps.find((row) => isTrouble(row) && hasEnded(row)) ?? withSteps[0] ?? rows[0]);
  byId("filters").addEventListener("input", filter);
  byId("more").addEventListener("click", () => {
    table.shown += MORE;
    showRows();
  });
}
