// Sends the form to the Rust model, and shows what comes back.

const FRAME_MS = 70;
// Running and scrubbing both slow down near the start, where the most happens.
const CURVE = 3;
const RUN_FRAMES = 200;

const form = document.forms[0];
const fields = form.elements;
const byId = (id) => document.getElementById(id);
let scene = { at: 0, last: 0 };
let isRunning = false;
let isStale = false;
let isFetching = false;

/** The reply's text, or null once its error is shown. */
async function ask(name) {
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  const reply = await fetch(name, { method: "POST", body }).catch(() => null);
  const text = reply ? await reply.text() : "The viewer has stopped. Start it again with arbiloom view.";
  byId("error").textContent = reply?.ok ? "" : text.trim();
  return reply?.ok ? text : null;
}

/** Keeps one request under way at most, and ends on the latest form. */
async function refresh() {
  isStale = true;
  if (isFetching) return;
  form.ariaBusy = isFetching = true;
  while (isStale) {
    isStale = false;
    const text = await ask("scene");
    if (text) show(JSON.parse(text));
    else setRunning(false);
  }
  form.ariaBusy = isFetching = false;
}

function show(next) {
  scene = next;
  for (const [id, html] of Object.entries(scene.parts)) byId(id).innerHTML = html;
  for (const [name, value] of Object.entries(scene.in_force)) fields[name].placeholder = value;
  byId("last").textContent = scene.last.toLocaleString("en");
  if (!isStale) fields.position.value = scene.at;
  if (document.activeElement !== byId("scrub")) byId("scrub").value = (scene.at / (scene.last || 1)) ** (1 / CURVE);
}

function seek(position) {
  fields.position.value = Math.max(0, Math.round(position));
  return refresh();
}

function restart() {
  fields.overtime.value = 0;
  for (const part of document.querySelectorAll("[data-stale-on-change]")) part.replaceChildren();
  seek(0);
}

function setRunning(wanted) {
  byId("run").textContent = wanted ? "Pause" : "Run";
  return (isRunning = wanted && Symbol());
}

function step(by) {
  setRunning(false);
  const position = (Number(fields.position.value) || 0) + by;
  if (position > scene.last && scene.can_overrun) fields.overtime.value++;
  seek(position);
}

byId("run").onclick = async () => {
  const run = setRunning(!isRunning);
  if (run && scene.at === scene.last) await seek(0);
  while (run && isRunning === run) {
    const share = (scene.at / scene.last) ** (1 / CURVE) + 1 / RUN_FRAMES;
    const position = Math.max(scene.at + 1, scene.last * share ** CURVE || 0);
    await Promise.all([seek(position), new Promise((done) => setTimeout(done, FRAME_MS))]);
    if (isRunning === run && scene.at === scene.last) setRunning(false);
  }
};
byId("step").onclick = () => step(1);
byId("back").onclick = () => step(-1);
byId("scrub").oninput = ({ target }) => {
  setRunning(false);
  seek(scene.last * target.value ** CURVE);
};

form.onsubmit = (event) => event.preventDefault();
form.onchange = ({ target }) => {
  if (!target.name || "unseen" in target.dataset) return;
  if (target === fields.position || "keepsPosition" in target.dataset) refresh();
  else restart();
};

for (const button of document.querySelectorAll("[data-next]")) {
  button.onclick = () => {
    const field = fields[button.dataset.next];
    field.value = /^\d+$/.test(field.value) ? BigInt(field.value) + 1n : 1;
    if (field === fields.matrix_number) fields.matrix.value = "";
    restart();
  };
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.onclick = async () => {
    const download = button.dataset.save;
    const text = await ask(download);
    if (!text) return;
    const href = URL.createObjectURL(new Blob([text]));
    Object.assign(document.createElement("a"), { download, href }).click();
    URL.revokeObjectURL(href);
  };
}

byId("load")?.addEventListener("change", ({ target }) => {
  if (!target.files.length) return;
  // Unlike File.text, a FileReader honours a UTF-16 byte-order mark. Twice the server's limit is enough
  // for it to refuse a file that is too long.
  const reader = new FileReader();
  reader.onload = () => {
    fields.matrix.value = reader.result;
    target.value = "";
    restart();
  };
  reader.readAsText(target.files[0].slice(0, 2 ** 21 + 4));
});

byId("run-batch")?.addEventListener("click", async ({ target }) => {
  target.disabled = true;
  const waiting = Object.assign(document.createElement("progress"), { ariaLabel: "Running the batch" });
  byId("batch").replaceChildren(waiting);
  const html = await ask("batch");
  // A change of settings meanwhile has removed it.
  if (waiting.isConnected) byId("batch").innerHTML = html ?? "";
  target.disabled = false;
});

refresh();
