// One behavior's states in a row, each filled up to its probability.

import { html, setText, svg } from "./dom.js";
import { percent } from "./numbers.js";
import { behaviorTag } from "./palette.js";

const RADIUS = 12;
const MIDDLE = 24;
const HEIGHT = 53;
const KINDS = ["initial", "intermediate", "accept", "reject"];

export class Diagram {
  constructor({ behavior, states, edges, offset }) {
    Object.assign(this, { behavior, offset });
    const wide = states.length > 4;
    const width = wide ? 400 : 196;
    const pitch = width / states.length;
    const ordered = KINDS.flatMap((kind) => states.filter((state) => state.kind === kind));
    const x = new Map(ordered.map(({ name }, place) => [name, pitch * (place + 0.5)]));
    const rejects = new Set(states.filter(({ kind }) => kind === "reject").map(({ name }) => name));
    this.nodes = states.map((state) => stateNode(state, x.get(state.name), pitch));
    this.verdict = html("span", { class: "verdict" });
    this.element = html(
      "figure",
      { class: wide ? "wide" : null, "--colour": behavior.colour },
      html("figcaption", {}, behaviorTag(behavior), this.verdict),
      svg(
        "svg",
        { viewBox: `0 0 ${width} ${HEIGHT}` },
        edges.map(([from, to]) => edge(x.get(from), x.get(to), pitch, rejects.has(to))),
        this.nodes.map(({ element }) => element),
      ),
    );
  }

  /** `beliefs` has one robot's probabilities in 255ths, or is null while the robot is unseen. */
  show(beliefs, isRecognized) {
    this.element.classList.toggle("recognized", isRecognized);
    setText(this.verdict, isRecognized ? "recognized" : "");
    this.nodes.forEach(({ element, disc, number, name }, index) => {
      const probability = beliefs ? beliefs[this.offset + index] / 255 : 0;
      if (element.ariaLabel === `${name} ${percent(probability)}`) return;
      element.ariaLabel = `${name} ${percent(probability)}`;
      disc.setAttribute("r", RADIUS * Math.sqrt(probability));
      setText(number, probability < 0.005 ? "" : String(Math.round(100 * probability)));
    });
  }
}

function stateNode({ name, kind }, x, pitch) {
  const disc = svg("circle", { class: "share", r: 0 });
  const number = svg("text", { class: "number", y: 3.5 });
  const fits = Math.floor(pitch / 4.7);
  const element = svg(
    "g",
    { class: `state ${kind}`, role: "img", transform: `translate(${x} ${MIDDLE})` },
    svg("title", {}, `${name} (${kind} state)`),
    svg("circle", { class: "rim", r: RADIUS }),
    kind === "accept" && svg("circle", { class: "rim", r: RADIUS + 2.5 }),
    disc,
    number,
    svg("text", { y: RADIUS + 13 }, name.length > fits ? `${name.slice(0, fits - 1)}…` : name),
  );
  return { element, disc, number, name };
}

/** Straight to the next state along, and in an arch to any other. */
function edge(from, to, pitch, givesUp) {
  const way = Math.sign(to - from);
  const straight = to > from && to - from < 1.5 * pitch;
  const [inset, y] = straight ? [RADIUS + 3.5, MIDDLE] : [8, MIDDLE - RADIUS];
  const [start, end] = [from + way * inset, to - way * inset];
  const rise = straight ? 0 : Math.min(5 + (5 * Math.abs(to - from)) / pitch, 15);
  const bend = Math.abs(end - start) / 4;
  const angle = (Math.atan2(rise, way * bend) * 180) / Math.PI;
  return svg(
    "g",
    { class: givesUp ? "edge gives-up" : "edge" },
    svg("path", { d: `M${start} ${y}C${start + way * bend} ${y - rise} ${end - way * bend} ${y - rise} ${end} ${y}` }),
    svg("path", { d: "M-3.5-2.5L0 0L-3.5 2.5", transform: `translate(${end} ${y}) rotate(${angle})` }),
  );
}
