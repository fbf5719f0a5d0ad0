"use strict";
// All that comes from the run enters the page as text nodes. The page's policy forbids writing markup.

const $ = selector => document.querySelector(selector);
const palette = ["#5cb3ff", "#ffc46b", "#c79bff", "#4ade9b", "#ff9bd0", "#6fe3e8"];
const maxPoints = 3600;
const colours = new Map(), rows = new Map();
let points = [], status = null, timer = 0, polling = false;

function element(tag, className, ...children) {
  const e = document.createElement(tag);
  if (className) e.className = className;
  e.append(...children);
  return e;
}

function shape(tag, attributes, ...children) {
  const e = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) e.setAttribute(name, value);
  e.append(...children);
  return e;
}

// setText leaves text that is unchanged alone, so that it can be selected.
function setText(e, text) {
  if (e.textContent !== text) e.textContent = text;
}

function colourOf(phase) {
  if (!colours.has(phase)) colours.set(phase, palette[colours.size % palette.length]);
  return colours.get(phase);
}

function tinted(e, phase, property = "color") {
  e.style[property] = colourOf(phase);
  return e;
}

const whole = n => Math.round(n).toLocaleString("en");
const short = n => n.toLocaleString("en", {notation: "compact", maximumSignificantDigits: 3});
const span = s => s === 0 ? "0" : s < 1e-3 ? short(s * 1e6) + " µs" : s < 1 ? short(s * 1e3) + " ms" : short(s) + " s";
const clock = s => Math.floor(s / 60) + ":" + String(Math.floor(s % 60)).padStart(2, "0");

function call(method, path, body) {
  return fetch(path, {method, body, headers: {Authorization: "Bearer " + (sessionStorage.getItem("token") ?? "")}});
}

// Charts

// roundStep is the least of 1, 2 and 5 times a power of ten that is at least x.
function roundStep(x) {
  const power = 10 ** Math.floor(Math.log10(x));
  return power * [1, 2, 5, 10].find(m => m * power >= x * 0.999);
}

// stretches cuts a phase's points where it did not run.
function stretches(own) {
  const all = [];
  own.forEach((p, i) => i > 0 && p.time - own[i - 1].time < 2.5 ? all.at(-1).push(p) : all.push([p]));
  return all;
}

// drawChart draws each line for each phase. A figure that covers a second stands at the middle of it.
function drawChart(section, {lines, format, least, caption}) {
  const svg = section.querySelector("svg"), {width, height} = svg.getBoundingClientRect();
  const left = 54, right = width - 14, top = 8, bottom = height - 20;
  const from = points.length < maxPoints ? 0 : points[0].time, to = Math.max(status.elapsed, from + 10);
  const highest = Math.max(least, ...lines.map(line => Math.max(...points.map(p => p[line.key]))));
  const step = roundStep(highest / Math.max(2, Math.floor(height / 32))), steps = Math.ceil(highest / step);
  const x = t => left + (right - left) * Math.max(t - from, 0) / (to - from), y = v => bottom - (bottom - top) * v / (steps * step);
  const parts = [];
  for (let i = 0; i <= steps; i++) {
    const at = y(i * step);
    parts.push(shape("line", {x1: left, x2: right, y1: at, y2: at}), shape("text", {x: left - 8, y: at + 4, "text-anchor": "end"}, format(i * step)));
  }
  const gap = (to - from) * 80 / (right - left), every = [2, 5, 10, 30].find(s => s >= gap) ?? 60 * roundStep(gap / 60);
  for (let t = Math.ceil(from / every) * every; t <= to; t += every) {
    parts.push(shape("text", {x: x(t), y: height - 3, "text-anchor": "middle"}, clock(t)));
  }
  const phases = Map.groupBy(points, p => p.phase);
  for (const [phase, own] of phases) {
    for (const stretch of stretches(own)) {
      for (const {key, dashed, lag = 0.5} of lines.filter(line => !line.dashed || stretch.some(p => p[line.key] > 0))) {
        const d = "M" + stretch.map(p => x(p.time - lag).toFixed(1) + " " + y(p[key]).toFixed(1)).join("L") + "h0", colour = colourOf(phase);
        if (!dashed) parts.push(shape("path", {d: `${d}V${bottom}H${x(stretch[0].time - lag)}Z`, fill: colour, opacity: 0.12}));
        parts.push(shape("path", {d, class: key, fill: "none", stroke: colour, "stroke-width": dashed ? 1.2 : 2, "stroke-dasharray": dashed ? "3 5" : "none"}));
      }
    }
  }
  svg.replaceChildren(...parts);
  const names = [...phases.keys()].filter(Boolean).slice(-palette.length).sort();
  section.querySelector("small").replaceChildren(...names.map(name => tinted(element("span", "", "● " + name), name)), element("span", "", caption));
}

const hasLoad = () => status.ops > 0 || status.scopes.some(s => s.role);

function drawCharts() {
  if (!status || $("main").hidden) return;
  const load = hasLoad();
  $("#latency").hidden = $("#errors").hidden = !load;
  drawChart($("#rate"), {lines: [{key: "rate"}, {key: "target_rate", dashed: true, lag: 0}], format: short, least: 1, caption: load ? "— achieved  ┄ target, a second" : "rows a second"});
  if (!load) return;
  drawChart($("#latency"), {lines: [{key: "p99"}, {key: "p50", dashed: true}], format: span, least: 1e-5, caption: "— p99  ┄ p50"});
  drawChart($("#errors"), {lines: [{key: "error_rate"}], format: short, least: 2, caption: "a second"});
}

// Figures

function drawFigures() {
  const {phases} = status, sum = key => phases.reduce((total, p) => total + p[key], 0);
  const worst = key => phases.some(p => p[key]) ? span(Math.max(...phases.map(p => p[key]))) : "–";
  const latest = points.at(-1);
  const tiles = hasLoad() ? {
    "Achieved rate": whole(sum("rate")) + "/s", "Target rate": sum("target_rate") ? whole(sum("target_rate")) + "/s" : "–",
    "Worst p50": worst("p50"), "Worst p99": worst("p99"), "Ops": whole(status.ops), "Errors": whole(status.errors),
  } : {
    "Rate": whole(latest && status.elapsed - latest.time < 2 ? latest.rate : 0) + "/s", "Rows": whole(status.rows), "Fibers": whole(status.fibers),
  };
  $("#tiles").replaceChildren(...Object.entries(tiles).map(([name, text]) => element("div", "", element("dt", "", name), element("dd", "", text))));
  $("#running").hidden = phases.length === 0;
  $("#phases").replaceChildren(...phases.map(p => {
    const done = tinted(element("div"), p.name, "background");
    done.style.width = (p.duration ? 100 * Math.min(Math.max(p.elapsed / p.duration, 0), 1) : 0) + "%";
    const time = p.elapsed < 0 ? "warming up" : clock(p.elapsed) + (p.duration ? " of " + clock(p.duration) : "");
    return element("div", "phase", tinted(element("b", "", p.name), p.name),
      element("span", "", `${whole(p.rate)}/s · concurrency ${whole(p.concurrency)} · backlog ${whole(p.backlog)} · ${time}`), element("div", "bar", done));
  }));
}

// The tree. Its rows are kept from one poll to the next, so that a field keeps its text and its focus.

function wideRow(className, indent) {
  const td = element("td");
  td.colSpan = 5;
  td.style.paddingLeft = indent;
  return element("tr", className, td);
}

const indentOf = (path, more) => 6 + 14 * (path.split("/").length - 2 + more) + "px";

function newField(cell, refusal) {
  const input = element("input"), form = element("form", "", input, element("button", "", "Set"));
  const path = cell.scope + "/" + cell.name;
  input.setAttribute("aria-label", "New value of " + path);
  input.autocomplete = "off";
  input.placeholder = cell.type;
  if (/^(__)?target_(rate|concurrency)$/.test(cell.name)) input.title = "A number, or none to follow the file again";
  form.onsubmit = async event => {
    event.preventDefault();
    const why = await call("PUT", "wires" + path.split("/").map(encodeURIComponent).join("/"), input.value)
      .then(reply => reply.ok ? "" : reply.text(), () => "The run does not answer.");
    setText(refusal.cells[0], why);
    refusal.hidden = !why;
    input.setAttribute("aria-invalid", Boolean(why));
    if (!why) input.value = "";
    poll();
  };
  return form;
}

function newCellRows(cell) {
  const indent = indentOf(cell.scope, 1), refusal = wideRow("refusal", indent);
  refusal.hidden = true;
  refusal.setAttribute("role", "alert");
  const row = element("tr", "cell", element("td", "", cell.name, element("small", "", cell.kind)), element("td", "value"), element("td"), element("td"),
    element("td", "", cell.writable ? newField(cell, refusal) : ""));
  row.cells[0].style.paddingLeft = indent;
  row.dataset.wire = cell.scope + "/" + cell.name;
  return [row, refusal];
}

function drawTree() {
  const wanted = new Map(), cells = Map.groupBy(status.cells, cell => cell.scope);
  const keep = (key, make) => wanted.set(key, rows.get(key) ?? make()).get(key)[0];
  for (const scope of status.scopes) {
    const row = keep(JSON.stringify([scope.path]), () => [wideRow("scope", indentOf(scope.path, 0))]);
    row.cells[0].replaceChildren(scope.path.split("/").at(-1), element("small", "", [scope.role, ...scope.coordinates ?? []].join(" ")));
    for (const cell of cells.get(scope.path) ?? []) {
      const [, value, revisions, invalidations, field] = keep(JSON.stringify([cell.scope, cell.name, cell.kind]), () => newCellRows(cell)).cells;
      setText(value, cell.value ?? "None");
      value.classList.toggle("none", cell.value === null || cell.masked);
      setText(revisions, whole(cell.revisions));
      setText(invalidations, whole(cell.invalidations));
      field.querySelector("input")?.setAttribute("type", cell.masked ? "password" : "text");
    }
  }
  for (const [key, own] of rows) {
    if (!wanted.has(key)) own.forEach(row => row.remove());
  }
  rows.clear();
  let next = $("#tree").firstChild;
  for (const [key, own] of wanted) {
    rows.set(key, own);
    for (const row of own) {
      if (row === next) next = next.nextSibling;
      else $("#tree").insertBefore(row, next);
    }
  }
  setText($("#unlisted"), status.unlisted ? `${whole(status.unlisted)} more are not listed.` : "");
}

// Polling

function setState(state) {
  setText($("#state"), state);
  $("#state").className = state;
  $("#drain").disabled = state !== "running";
}

function draw() {
  const name = status.scopes.filter(s => s.path.lastIndexOf("/") === 0).map(s => s.path.slice(1)).slice(0, 3).join(", ");
  setText($("#name"), name);
  document.title = "pdrun " + name;
  setText($("#clock"), clock(status.elapsed));
  $("#drain").hidden = !status.can_drain;
  status.phases.forEach(p => colourOf(p.name));
  setState(status.draining ? "draining" : "running");
  drawCharts();
  drawFigures();
  drawTree();
}

// fetchStatus gives nothing if the token is refused.
async function fetchStatus() {
  const reply = await call("GET", "status?after=" + (status?.elapsed ?? 0));
  if (reply.status === 401) return null;
  const latest = await reply.json();
  if (status && latest.elapsed < status.elapsed) { // Another run has taken the port.
    points = [];
    status = null;
    return fetchStatus();
  }
  return latest;
}

async function poll() {
  if (polling) return;
  polling = true;
  clearTimeout(timer);
  const latest = await fetchStatus().catch(() => undefined);
  polling = false;
  $("#login").hidden = latest !== null;
  if (latest === null) return setState("locked");
  timer = setTimeout(poll, latest ? 500 : 2000);
  if (!latest) return setState(status ? "ended" : "unreachable"); // The last figures stay on show.
  status = latest;
  points = points.concat(status.history).slice(-maxPoints);
  $("main").hidden = false;
  draw();
}

// takeToken moves a token out of the address bar, where a shared screen would show it.
function takeToken() {
  if (location.hash.startsWith("#token=")) {
    sessionStorage.setItem("token", decodeURIComponent(location.hash.slice("#token=".length)));
    history.replaceState(null, "", location.pathname);
  }
  poll();
}

$("#login").onsubmit = event => {
  event.preventDefault();
  sessionStorage.setItem("token", $("#token").value.replace(/[^ -~]/g, "?"));
  $("#token").value = "";
  poll();
};
$("#drain").onclick = () => call("POST", "drain").then(poll, poll);
addEventListener("resize", drawCharts);
addEventListener("hashchange", takeToken);
takeToken();
