
// The three charts.

Object.assign(Chart.defaults, {
  animation: false,
  maintainAspectRatio: false,
  color: "#566172",
  borderColor: "#e8ebf0",
  devicePixelRatio: Math.max(2, window.devicePixelRatio),
});
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.plugins.legend.position = "bottom";
Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 9, boxHeight: 9 });

const DEADLINE = { borderColor: "#b3261e", borderWidth: 1.5, borderDash: [5, 4], pointRadius: 0, pointHitRadius: 0 };
const MINUTE = 60, HOUR = 3600, DAY = 86400;
const MOST_BARS = 48;

function fatesIn(some, kind = (row) => row.fate) {
  const present = new Set(some.map(kind));
  return Object.keys(FATES).filter((fate) => present.has(fate));
}

function barWidth(span) {
  const round = [MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY];
  return round.find((width) => span / width < MOST_BARS) ?? Math.ceil(span / MOST_BARS / DAY) * DAY;
}

function drawOverTime() {
  const last = real[0].time, first = real[real.length - 1].time;
  const width = barWidth(last - first);
  const shift = real[0].offset;
  // A lone eviction gets empty bars beside it, and is not drawn as a wall.
  const used = Math.floor((last + shift) / width) - Math.floor((first + shift) / width) + 1;
  const margin = Math.max(0, Math.ceil((11 - used) / 2));
  const start = (Math.floor((first + shift) / width) - margin) * width - shift;
  const times = Array.from({ length: used + 2 * margin }, (_, bar) => start + bar * width);
  const [from, to] = width >= DAY ? [0, 10] : last - first >= DAY ? [5, 16] : [11, 16];
  const datasets = fatesIn(real).map((fate) => {
    const counts = times.map(() => null);
    for (const row of real) if (row.fate === fate) counts[Math.floor((row.time - start) / width)]++;
    return { label: fate, data: counts, backgroundColor: FATES[fate].colour, categoryPercentage: 0.95, minBarLength: 3 };
  });
  const each = width >= DAY ? count(width / DAY, "day") : width >= HOUR ? count(width / HOUR, "hour") : count(width / MINUTE, "minute");
  byId("time-note").textContent = `The nodes that went in each ${each.replace(/^1 /, "")}. Times are UTC${zoneOf(shift)}.`;
  new Chart(byId("time"), {
    type: "bar",
    data: { labels: times.map((time) => clock(time + shift).slice(from, to)), datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 18 } },
        y: { stacked: true, ticks: { precision: 0, maxTicksLimit: 6 }, title: { display: true, text: "nodes" } },
      },
      plugins: { tooltip: { filter: (bar) => bar.raw !== null } },
    },
  });
}

const ROUND_TIMES = [1, 10, 100, 1e3, 3e3, 1e4, 3e4, 12e4, 3e5, 9e5, 36e5, 216e5, 864e5, 6048e5, 3456e7];

function timeAxis(title, values, none) {
  const least = values.reduce((a, b) => Math.min(a, b)), most = values.reduce((a, b) => Math.max(a, b));
  const min = none ?? ROUND_TIMES.filter((time) => time <= least).pop();
  const max = Math.max(most * 1.6, min * 10);
  return {
    type: "logarithmic",
    min: min / 1.3,
    max,
    title: { display: true, text: title },
    afterBuildTicks: (axis) => {
      axis.ticks = ROUND_TIMES.filter((time) => time >= min && time <= axis.max).map((value) => ({ value }));
    },
    ticks: { maxRotation: 0, callback: (value) => (value === none ? "none" : duration(value)) },
  };
}

// A late release is drawn as one, whatever else went wrong with it.
const kindOf = (row) => (row.late ? "late" : row.fate);

function drawNotices(choose) {
  const noticed = real.filter((row) => row.notice !== null && row.gone);
  if (noticed.length === 0) {
    byId("notice-note").textContent = "No release that ended had a notice.";
    byId("notice").parentNode.hidden = true;
    return;
  }
  // The scale has no zero, so "none" gets the round time below every other notice.
  const shortest = noticed.reduce((least, row) => (row.notice > 0 ? Math.min(least, row.notice) : least), 3e4);
  const none = noticed.some((row) => row.notice === 0) ? ROUND_TIMES.filter((time) => time * 2 <= shortest).pop() ?? 1 : undefined;
  // Points that would cover each other are drawn once.
  const points = new Map();
  for (const row of noticed) {
    const x = row.notice || none, y = Math.max(1, row.took);
    const cell = `${kindOf(row)} ${Math.round(Math.log(x) * 25)} ${Math.round(Math.log(y) * 15)}`;
    if (!points.has(cell)) points.set(cell, { x, y, row, alike: 0 });
    points.get(cell).alike++;
  }
  const all = [...points.values()];
  const x = timeAxis("notice", all.map((point) => point.x), none);
  const y = timeAxis("release", all.map((point) => point.y));
  const lineStart = none ? none * 1.5 : x.min;
  y.max = Math.max(y.max, lineStart * 2, Math.min(x.max, 4e4));
  const datasets = fatesIn(noticed, kindOf).map((fate) => ({
    label: fate,
    data: all.filter((point) => kindOf(point.row) === fate),
    backgroundColor: FATES[fate].colour + (fate === "released" ? "99" : ""),
    borderWidth: 0,
    pointStyle: FATES[fate].shape,
    pointRadius: fate === "released" ? 3.5 : fate === "late" ? 9 : 6,
    pointHoverRadius: 8,
    order: fate === "released" ? 1 : fate === "late" ? -1 : 0,
  }));
  const lineEnd = Math.min(x.max, y.max);
  datasets.push({ ...DEADLINE, label: "deadline", showLine: true, pointStyle: "line", order: 2, data: [lineStart, lineEnd].map((time) => ({ x: time, y: time })) });
  byId("notice-note").textContent = "Below the dashed line, the release ended within its notice. One that never let go has no point.";
  new Chart(byId("notice"), {
    type: "scatter",
    data: { datasets },
    options: {
      scales: { x, y },
      onClick: (_, [hit]) => {
        const row = hit && datasets[hit.datasetIndex].data[hit.index].row;
        if (row) choose(row);
      },
      plugins: {
        legend: { labels: { usePointStyle: true, sort: (a, b) => a.datasetIndex - b.datasetIndex } },
        tooltip: {
          mode: "nearest",
          filter: (item) => item.raw.row,
          callbacks: {
            label: ({ raw: { row, alike } }) =>
              `${nameOf(row)}: ${duration(row.took)}, notice ${noticeOf(row)}` + (alike > 1 ? `, and ${number(alike - 1)} like it` : ""),
          },
        },
      },
    },
  });
}

const STEP_NAMES = { scheduler: "tell scheduler", warning: "warn jobs", ask: "grace" };

// A deadline far beyond the steps would squeeze them into nothing, and is then only named.
const FARTHEST_DEADLINE = 40;

function drawSteps(row) {
  Chart.getChart("steps")?.destroy();
  const steps = row.steps.map(([name, start, took]) => ({
    name: Object.hasOwn(STEP_NAMES, name) ? STEP_NAMES[name] : name.slice(0, 20), start, took, colour: "#3b74b8",
  }));
  const done = Math.max(0, ...steps.map((step) => step.start + step.took));
  if (row.took - done >= 500) {
    steps.push({ name: hasEnded(row) ? "still trying" : "unfinished", start: done, took: row.took - done, colour: FATES[row.fate].colour });
  }
  const end = Math.max(done, row.took, 1);
  const isDrawn = row.deadline !== null && row.deadline <= Math.max(end * FARTHEST_DEADLINE, 60000);
  byId("steps-box").hidden = steps.length === 0;
  byId("steps-note").textContent = againstDeadline(row) + (steps.length && row.deadline !== null && !isDrawn ? " The deadline is off the chart." : "");
  if (steps.length === 0) return;
  const deadline = {
    id: "deadline",
    afterDatasetsDraw({ ctx, chartArea, scales }) {
      const at = scales.x.getPixelForValue(row.deadline);
      ctx.save();
      ctx.strokeStyle = ctx.fillStyle = DEADLINE.borderColor;
      ctx.lineWidth = DEADLINE.borderWidth;
      ctx.setLineDash(DEADLINE.borderDash);
      ctx.beginPath();
      ctx.moveTo(at, chartArea.top - 2);
      ctx.lineTo(at, chartArea.bottom);
      ctx.stroke();
      ctx.font = `600 12px ${Chart.defaults.font.family}`;
      ctx.textAlign = at > (chartArea.left + chartArea.right) / 2 ? "right" : "left";
      ctx.fillText(`deadline, ${duration(row.deadline)}`, at, chartArea.top - 6);
      ctx.restore();
    },
  };
  new Chart(byId("steps"), {
    type: "bar",
    data: {
      labels: steps.map((step) => `${step.name}, ${duration(step.took)}`),
      datasets: [{
        data: steps.map((step) => [step.start, step.start + step.took]),
        backgroundColor: steps.map((step) => step.colour),
        minBarLength: 3,
        maxBarThickness: 22,
      }],
    },
    options: {
      indexAxis: "y",
      events: [],
      layout: { padding: { top: 20, right: 6 } },
      scales: {
        x: {
          min: 0,
          suggestedMax: Math.max(end, isDrawn ? row.deadline : 0) * 1.02,
          ticks: { maxRotation: 0, maxTicksLimit: 8, precision: 0, callback: (value) => (value < 1000 && value > 0 ? `${value} ms` : `${value / 1000} s`) },
        },
        y: { grid: { display: false }, ticks: { autoSkip: false } },
      },
      plugins: { legend: { display: false } },
    },
    plugins: isDrawn ? [deadline] : [],
  });
}

function againstDeadline(row) {
  if (isSilent(row)) return "No release began, so there are no steps.";
  if (!hasEnded(row)) return "These steps were noted before the node fell silent.";
  if (!row.gone) return `It never let go of the file system. It was last heard of after ${duration(row.took)}.`;
  const took = `Ended after ${duration(row.took)}`;
  if (row.notice === 0) return `${took}, with no notice.`;
  if (row.deadline === null) return `${took}, with no deadline.`;
  const spare = row.deadline - row.took;
  return spare >= 0 ? `${took}, with ${duration(spare)} to spare.` : `${took}, which was ${duration(-spare)} past the deadline.`;
}
