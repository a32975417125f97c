"use strict";

// A request younger than this is left to finish, so that the figures keep up with a slider being dragged.
// An older one is dropped when its settings go stale, which stops the server's work on it.
const patience = 120; // ms
// How long to wait before asking a stopped server again.
const retryDelay = 500; // ms

// The address holds each control that has left its starting value, under its id.
const controls = [...document.querySelectorAll(".control :is(input, select)")];
const starts = new Map(controls.map((control) => [control, control.value]));

function readAddress() {
  const settings = new URLSearchParams(location.search);
  for (const control of controls) {
    const value = parseFloat(settings.get(control.id));
    if (Number.isFinite(value)) control.value = value; // a slider keeps it within its range
    control.value ||= starts.get(control); // a menu that lacks it goes blank
  }
}

function writeAddress() {
  const address = new URL(location);
  address.search = new URLSearchParams(controls.filter((c) => c.value !== starts.get(c)).map((c) => [c.id, c.value]));
  history.replaceState(null, "", address);
}

async function copyCommand(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command); // for the keyboard's own copy, if the browser refuses ours
  await navigator.clipboard.writeText(command.textContent);
  button.textContent = "Copied";
}

// pointAt moves a form's sliders x and y to a click, if that is on the picture.
function pointAt(form, picture, { clientX, clientY }) {
  const box = picture.getBoundingClientRect();
  const [x, y] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  if (Math.min(x, y) < 0 || Math.max(x, y) > 1) return;
  form.elements.x.value = 100 * x;
  form.elements.y.value = 100 * y;
  for (const type of ["input", "change"]) form.dispatchEvent(new Event(type));
}

// connect makes a section's frame follow its controls, and returns the function that brings it up to date.
function connect(section) {
  const form = section.querySelector("form");
  const frame = section.querySelector(".frame");
  const alert = section.querySelector("[role=alert]");
  let pending = null;
  let shown = null;

  async function update() {
    for (const value of form.querySelectorAll(".value")) {
      value.textContent = `${value.nextElementSibling.value} ${value.dataset.unit}`;
    }
    const query = new URLSearchParams(new FormData(form)).toString();
    if (pending) {
      if (pending.query !== query) pending.drop();
      return;
    }
    if (query === shown) return;

    const controller = new AbortController();
    const deadline = performance.now() + patience;
    pending = { query, drop: () => setTimeout(() => controller.abort(), deadline - performance.now()) };
    frame.ariaBusy = true;
    try {
      const response = await fetch(`frame/${section.dataset.view}?${query}`, { signal: controller.signal });
      const body = await response.text();
      if (response.ok) frame.innerHTML = body;
      settle(query, response.ok ? "" : body);
    } catch {
      if (!controller.signal.aborted) {
        settle(null, "heed is not answering. If it has stopped, start heed explore again and open the address that it prints.");
        await new Promise((resolve) => setTimeout(resolve, retryDelay));
      }
    }
    pending = null;
    frame.ariaBusy = false;
    update();
  }

  function settle(query, problem) {
    shown = query;
    if (problem) frame.replaceChildren();
    if (alert.textContent !== problem) alert.textContent = problem; // a screen reader announces each change
    alert.hidden = !problem;
  }

  form.addEventListener("input", update);
  form.addEventListener("change", writeAddress);
  // A reset event comes before the values change.
  form.addEventListener("reset", () => {
    setTimeout(update);
    setTimeout(writeAddress);
  });
  frame.addEventListener("click", (click) => {
    if (click.target.matches(".command button")) copyCommand(click.target);
    const picture = click.target.closest(".clickable")?.querySelector("image");
    if (picture) pointAt(form, picture, click);
  });
  return update;
}

const views = [...document.querySelectorAll("[data-view]")].map((section) => ({
  section,
  link: document.querySelector(`nav a[href="#${section.dataset.view}"]`),
  update: connect(section),
}));

function show() {
  const current = views.find((view) => view.link.hash === location.hash) ?? views[0];
  for (const view of views) {
    view.section.hidden = view !== current;
    view.link.ariaCurrent = view === current;
  }
  current.update();
}

addEventListener("hashchange", () => {
  writeAddress(); // going back brings an older address
  show();
});
readAddress();
show();
