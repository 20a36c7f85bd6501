// What a team wants to know of its next opponent. Each row leads to its moments in the playback.

import { clockText } from "./clock.js";
import { html } from "./dom.js";
import { passMap, shotMap } from "./maps.js";
import { wasRecognized } from "./match.js";
import { counted } from "./numbers.js";
import { behaviorTag, robotTag, teamTag } from "./palette.js";
import { bar, secondsText, section, table } from "./tables.js";

/** `watch(entries)` plays the next of those entries. A section appears only if its behavior was looked for. */
export function scoutingSections(match, summary, teams, watch) {
  const signals = match.entries.filter(wasRecognized);
  const cards = (rows, fill) =>
    html(
      "div",
      { class: "cards" },
      teams.map((team) => {
        const own = rows.filter(({ robot }) => robot.team === team);
        const entriesOf = (name) =>
          signals.filter(({ behavior, robot }) => behavior.name === name && robot.team === team);
        const [total, ...content] = own.length
          ? fill({ match, team, rows: own, all: rows, entriesOf, watch })
          : ["none"];
        return html(
          "article",
          { class: "panel" },
          html("h3", {}, teamTag(team), html("span", { class: "quiet" }, total)),
          html("div", {}, content),
        );
      }),
    );
  const rightwards = "Each team attacks to the right.";
  return [
    match.behaviors.has("pass") &&
      section(
        "passes",
        "Passes",
        `Who passes to whom, whether or not the ball arrives. The map has the most frequent pairs, with robots near their mean place. ${rightwards}`,
        cards(summary.passes, passCard),
      ),
    match.behaviors.has("shoot") &&
      section("shots", "Shots", `Where the shooter stood. ${rightwards}`, cards(summary.shots, shotCard)),
    match.behaviors.has("mark") &&
      section("marking", "Marking", "Who stays with which opponent, and for how long.", cards(summary.marks, markCard)),
    section(
      "activity",
      "Time",
      "Seconds that each robot spent in each behavior. Behaviors can overlap.",
      cards(summary.activity, activityCard),
    ),
  ].filter(Boolean);
}

const total = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

const largest = (rows, key) => rows.reduce((most, row) => Math.max(most, row[key]), 0);

function pairButton({ robot, target }, entries, watch) {
  const own = entries.filter((entry) => entry.robot === robot && entry.target === target);
  const other = target ? robotTag(target) : html("span", { class: "quiet" }, "unknown");
  return html("button", { title: "Watch the next one", onclick: () => watch(own) }, robotTag(robot), "→", other);
}

function passCard({ match, team, rows, all, entriesOf, watch }) {
  const [pairs, passes] = [rows.toSorted((a, b) => b.count - a.count), entriesOf("pass")];
  const most = largest(all, "count");
  const lines = pairs.map((pair) => [pairButton(pair, passes, watch), bar(pair.count / most, team.fill), pair.count]);
  return [
    counted(total(rows, "count"), "pass", "passes"),
    passMap(match, team, pairs, passes),
    table(["From, to", "", "Passes"], lines),
  ];
}

function shotCard({ match, team, rows, watch }) {
  const lines = rows.map(({ robot, t, entry, goal_distance_m }) => [
    html("button", { title: "Watch it", onclick: () => watch([entry]) }, robotTag(robot), clockText(t)),
    `${goal_distance_m.toFixed(1)} m`,
  ]);
  return [counted(rows.length, "shot"), shotMap(match, team, rows, watch), table(["Who, when", "To goal"], lines)];
}

function markCard({ team, rows, all, entriesOf, watch }) {
  const [pairs, marks] = [rows.toSorted((a, b) => b.seconds - a.seconds), entriesOf("mark")];
  const most = largest(all, "seconds");
  const lines = pairs.map((pair) => [
    pairButton(pair, marks, watch),
    bar(pair.seconds / most || 0, team.fill),
    secondsText(pair.seconds),
    pair.count,
  ]);
  return [`${secondsText(total(rows, "seconds"))} s`, table(["Marker, opponent", "", "Seconds", "Times"], lines)];
}

function activityCard({ match, team, rows, entriesOf, watch }) {
  const behaviors = [...match.behaviors.values()];
  const byBehavior = Map.groupBy(rows, (row) => row.behavior);
  const robots = match.robots.filter((robot) => robot.team === team);
  const lines = behaviors.map((behavior) => {
    const own = byBehavior.get(behavior) ?? [];
    const longest = largest(own, "seconds");
    const cell = (robot) => {
      const row = own.find((one) => one.robot === robot);
      if (!row) return "";
      const title = `${robot.name}, ${behavior.name}: ${counted(row.count, "time")}. Watch the next one`;
      const onclick = () => watch(entriesOf(behavior.name).filter((entry) => entry.robot === robot));
      const heat = { class: "heat", "--share": row.seconds / longest || 0, "--fill": behavior.colour };
      return html("td", heat, html("button", { title, onclick }, secondsText(row.seconds)));
    };
    return [behaviorTag(behavior), ...robots.map(cell)];
  });
  return [counted(total(rows, "count"), "execution"), table(["Behavior", ...robots.map(robotTag)], lines)];
}
