"use strict";

// A request younger than this is left to finish, so that the figures keep up with a slider being dragged.
// An older one is dropped when its settings go stale, which stops the server's work on it.
const patience = 120; // ms
// How long to wait before asking a stopped server again.
const retryDelay = 500; // ms
// How often to ask what heed is doing, while a request is slow.
const activityDelay = 1000; // ms

// The address holds each control that has left its starting value, under its id. A menu's choice is there by name, since
// its place in the list may be another's after a restart.
const setting = (control) => control.selectedOptions?.[0].text ?? control.value;
const controlsOf = (element) => [...element.querySelectorAll(".control :is(input, select)")];
const starts = new Map(controlsOf(document).map((control) => [control, setting(control)]));

function readAddress(section) {
  const settings = new URLSearchParams(location.search);
  for (const control of controlsOf(section)) {
    for (const text of [starts.get(control), settings.get(control.id)]) {
      const value = parseFloat(control.options ? [...control.options].find((option) => option.text === text)?.value : text);
      if (Number.isFinite(value)) control.value = value; // a slider keeps it within its range
    }
  }
}

function writeAddress() {
  const address = new URL(location);
  address.search = new URLSearchParams([...starts].filter(([c, start]) => setting(c) !== start).map(([c]) => [c.id, setting(c)]));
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
  const activity = section.querySelector(".activity");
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
    const watch = setInterval(showActivity, activityDelay);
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
    clearInterval(watch);
    pending = null;
    frame.ariaBusy = false;
    update();
  }

  async function showActivity() {
    const response = await fetch(`activity/${section.dataset.view}`).catch(() => null);
    const text = response?.ok ? await response.text() : "";
    if (pending) activity.textContent = text;
  }

  function settle(query, problem) {
    activity.textContent = "";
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

// show brings up the view that the address names, as it was there. The other views keep their settings.
function show() {
  const current = views.find((view) => view.link.hash === location.hash) ?? views[0];
  for (const view of views) {
    view.section.hidden = view !== current;
    view.link.ariaCurrent = view === current;
  }
  readAddress(current.section);
  writeAddress();
  current.update();
}

addEventListener("popstate", show); // a tab's link fires it too
for (const view of views) readAddress(view.section);
show();
