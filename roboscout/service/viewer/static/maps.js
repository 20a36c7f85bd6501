// A team's passes and shots, drawn on a field on which it attacks to the right.

import { freshCanvas, html } from "./dom.js";
import { drawLink, drawRobot } from "./figures.js";
import { clamp } from "./numbers.js";
import { drawPitch, projection } from "./pitch.js";

const RADIUS = 11;
const MAX_ARROWS = 24;

/** `pairs` come with the most frequent first. Each robot stands where it was, on average, in those passes. */
export function passMap(match, team, pairs, passes) {
  const places = meanPlaces(match, team, passes);
  const drawn = pairs.filter(({ robot, target }) => places.has(robot) && places.has(target)).slice(0, MAX_ARROWS);
  return fieldMap(match, `Passes of ${team.name}, as in the list`, (pen, view, field) => {
    const spots = new Map([...spreadOut(places, field)].map(([robot, place]) => [robot, view.at(place)]));
    for (const { robot, target, count } of drawn.toReversed()) {
      const weight = count / Math.max(drawn[0].count, 5);
      const width = 1 + 4 * weight;
      const style = { colour: `rgb(255 255 255 / ${0.22 + 0.75 * weight})`, width, head: 6 + 1.6 * width };
      drawLink(pen, spots.get(robot), spots.get(target), { ...style, gap: RADIUS + 2, aside: 2 + width / 2 });
    }
    for (const [robot, at] of spots) drawRobot(pen, robot, at, RADIUS);
  });
}

export function shotMap(match, team, shots, watch) {
  let spots = [];
  const canvas = fieldMap(match, `Shots of ${team.name}, as in the list`, (pen, view, field) => {
    spots = shots.map(view.at);
    const style = { colour: "rgb(255 255 255 / 0.2)", width: 1, gap: 0 };
    for (const at of spots) drawLink(pen, at, view.at({ x: field.length / 2, y: 0 }), style);
    spots.forEach((at, index) => drawRobot(pen, shots[index].robot, at, 7.5));
  });
  const shotAt = ({ offsetX, offsetY }) =>
    shots[spots.findLastIndex(([x, y]) => Math.hypot(x - offsetX, y - offsetY) < 8)];
  canvas.addEventListener("pointermove", (move) => {
    canvas.title = shotAt(move)?.robot.name ?? "";
    canvas.style.cursor = canvas.title ? "pointer" : "";
  });
  canvas.addEventListener("click", (click) => shotAt(click) && watch([shotAt(click).entry]));
  return canvas;
}

function fieldMap(match, label, draw) {
  const { field } = match.frames.at(-1).scene;
  const ratio = clamp(field.length / field.width, 1, 2);
  const canvas = html("canvas", { class: "map", role: "img", "aria-label": label, "--ratio": ratio });
  new ResizeObserver(() => {
    const { pen, width, height } = freshCanvas(canvas);
    if (!width) return;
    const view = projection(field, width, height);
    drawPitch(pen, field, view);
    draw(pen, view, field);
  }).observe(canvas);
  return canvas;
}

function meanPlaces(match, team, passes) {
  const sums = new Map();
  for (const { t, robot, target } of passes) {
    const { scene, robots } = match.momentAt(t);
    const turn = (scene.leftTeam ?? team.name) === team.name ? 1 : -1;
    for (const one of [robot, target].filter((one) => robots.has(one))) {
      const [x, y, count] = sums.get(one) ?? [0, 0, 0];
      sums.set(one, [x + turn * robots.get(one).x, y + turn * robots.get(one).y, count + 1]);
    }
  }
  return new Map([...sums].map(([robot, [x, y, count]]) => [robot, { x: x / count, y: y / count }]));
}

/** Robots that swap roles have much the same mean place. They are pushed apart until an arrow fits between. */
function spreadOut(places, { length, width }) {
  const moved = new Map([...places].map(([robot, place]) => [robot, { ...place }]));
  const points = [...moved.values()];
  const apart = 0.55 * Math.sqrt((length * width) / Math.max(points.length, 6));
  for (let round = 0; round < 60; round++) {
    points.forEach((a, index) => {
      for (const b of points.slice(0, index)) {
        const [dx, dy] = [a.x - b.x || 0.01 * apart, a.y - b.y || 0.01 * apart];
        const push = Math.max(apart / Math.hypot(dx, dy) - 1, 0) / 4;
        [a.x, a.y, b.x, b.y] = [a.x + push * dx, a.y + push * dy, b.x - push * dx, b.y - push * dy];
      }
    });
    for (const a of points) [a.x, a.y] = [clamp(a.x, -length / 2, length / 2), clamp(a.y, -width / 2, width / 2)];
  }
  return moved;
}
