// How the events compare with a match folder's labels.

import { html } from "./dom.js";
import { percent } from "./numbers.js";
import { behaviorTag } from "./palette.js";
import { bar, section, table } from "./tables.js";

const HEADINGS = [
  "Behavior",
  "Labels",
  "Misses",
  "False alarms",
  "Precision",
  "Recall",
  "F1",
  "",
  "Median delay",
  "Right target",
];

/** `review(behavior, outcome)` lists those errors in the playback. */
export function accuracySection(match, { figures, misses, false_alarms }, review) {
  const byName = new Map(figures);
  const lines = [...new Set([...byName.keys(), ...false_alarms])].map((name) => {
    const behavior = match.behavior(name);
    const errors = (names, outcome) => {
      const count = names.filter((other) => other === name).length;
      const title = `Go through the errors of ${name}`;
      return count ? html("button", { class: "link", title, onclick: () => review(behavior, outcome) }, count) : "0";
    };
    const { labels = 0, precision, recall, f1, median_delay_s: delay, target_right } = byName.get(name) ?? {};
    return [
      behaviorTag(behavior),
      labels,
      errors(misses, "miss"),
      errors(false_alarms, "false alarm"),
      ...[precision, recall, f1].map((share) => share?.toFixed(2) ?? "–"),
      bar(f1 ?? 0, behavior.colour),
      delay == null ? "–" : `${delay.toFixed(2)} s`,
      target_right == null ? "–" : percent(target_right),
    ];
  });
  const explanation =
    "Against the match folder's labels. In the timeline, a miss is hollow and a false alarm is struck through.";
  return section("accuracy", "Accuracy", explanation, html("div", { class: "panel" }, table(HEADINGS, lines)));
}
