// The events in words. Only the rows in sight exist, so a long match costs no more than a short one.

import { clockText } from "./clock.js";
import { byId, changeWatcher, html, setText } from "./dom.js";
import { percent } from "./numbers.js";
import { behaviorTag, robotTag } from "./palette.js";

const ROW = 28;
const STEPS = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };

export function entryText({ sourceT, robot, behavior, target, outcome, probability }) {
  const words = `${clockText(sourceT)} ${robot.name}: ${behavior.name}${target ? `, target ${target.name}` : ""}, ${outcome}`;
  return probability == null ? words : `${words} (${percent(probability)})`;
}

export class EventListView {
  #list = byId("events");
  #sheet = this.#list.appendChild(html("div", { role: "none" }));
  #rows = new Map();
  #moved = changeWatcher();
  #pointerInside = false;

  constructor(player) {
    this.player = player;
    const list = this.#list;
    list.addEventListener("scroll", () => player.set({}));
    list.addEventListener("pointerenter", () => (this.#pointerInside = true));
    list.addEventListener("pointerleave", () => (this.#pointerInside = false));
    list.addEventListener("keydown", (press) => {
      if (!Object.hasOwn(STEPS, press.key)) return;
      player.stepEntry(STEPS[press.key]);
      press.preventDefault();
      press.stopPropagation();
    });
  }

  render() {
    const { shown, entryIndex, entry: chosen, playing, following } = this.player;
    const list = this.#list;
    setText(byId("event-count"), shown.length.toLocaleString("en"));
    this.#sheet.style.height = `${shown.length * ROW}px`;
    // Rows hold still under the pointer, so that one can be clicked during play.
    if (!(playing && this.#pointerInside) && this.#moved(shown[entryIndex], entryIndex, list.clientHeight)) {
      const [top, height] = [entryIndex * ROW - list.scrollTop, list.clientHeight];
      if (following) list.scrollTop = (entryIndex + 1) * ROW - height;
      else if (top < 0 || top > height - ROW) list.scrollTop = entryIndex * ROW - 0.3 * height;
    }

    const first = Math.floor(list.scrollTop / ROW);
    const inSight = shown.slice(first, first + Math.ceil(list.clientHeight / ROW) + 1);
    for (const [entry, row] of this.#rows) {
      if (inSight.includes(entry)) continue;
      row.remove();
      this.#rows.delete(entry);
    }
    inSight.forEach((entry, place) => {
      const index = first + place;
      if (!this.#rows.has(entry)) {
        this.#rows.set(entry, this.#sheet.insertBefore(this.#row(entry), this.#sheet.children[place] ?? null));
      }
      const row = this.#rows.get(entry);
      row.id = `event-${index}`;
      row.style.top = `${index * ROW}px`;
      row.ariaSelected = entry === chosen;
      row.ariaPosInSet = index + 1;
      row.ariaSetSize = shown.length;
      row.classList.toggle("to-come", index > entryIndex && !following);
    });
    if (chosen && this.#rows.has(chosen)) list.setAttribute("aria-activedescendant", this.#rows.get(chosen).id);
    else list.removeAttribute("aria-activedescendant");
  }

  #row(entry) {
    const words = entryText(entry);
    const recognized = entry.outcome === "recognized";
    return html(
      "div",
      { role: "option", "aria-label": words, title: words, onclick: () => this.player.jumpTo(entry) },
      html("time", {}, clockText(entry.sourceT)),
      robotTag(entry.robot),
      behaviorTag(entry.behavior),
      entry.target && robotTag(entry.target),
      html(
        "span",
        { class: "verdict", "data-outcome": entry.outcome },
        recognized ? percent(entry.probability) : entry.outcome,
      ),
    );
  }
}
