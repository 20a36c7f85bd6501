// The field at the player's moment: robots, ball, trails, and what each robot is doing.

import { byId, font, freshCanvas, setText } from "./dom.js";
import { drawCallout, drawDot, drawLink, drawRing, drawRobot, drawTrail } from "./figures.js";
import { wasRecognized } from "./match.js";
import { clamp } from "./numbers.js";
import { drawMark } from "./palette.js";
import { drawPitch, pitchSizes, projection } from "./pitch.js";

const TRAIL_S = 1.5;
const ROW = 17;
const LONGEST_LABEL = 150;

export class FieldView {
  #canvas = byId("field");
  #spots = new Map();
  #labelSides = new WeakMap();
  #focus = { x: 0, y: 0 };

  constructor(player) {
    this.player = player;
    this.#canvas.addEventListener("click", (click) => player.set({ robot: this.#robotAt(click) }));
    this.#canvas.addEventListener("pointermove", (move) => {
      const robot = this.#robotAt(move);
      this.#canvas.title = robot?.name ?? "";
      this.#canvas.style.cursor = robot ? "pointer" : "";
    });
  }

  render(moment, current) {
    const { player } = this;
    const { pen, width, height } = freshCanvas(this.#canvas);
    const scene = moment?.scene ?? player.match.frames[0]?.scene;
    this.#spots = new Map();
    this.#note(moment);
    if (!scene || !width || !height) return;

    this.#focus = moment?.robots.get(player.robot) ?? moment?.ball ?? this.#focus;
    const view = projection(scene.field, width, height, player.zoom, this.#focus);
    drawPitch(pen, scene.field, view, goalColours(scene));
    if (!moment) return;

    // Where true size is too small to hold a number, robots are drawn larger.
    const sizes = pitchSizes(scene.field);
    const radius = Math.max(sizes.robot * view.scale, clamp((scene.field.length * view.scale) / 64, 7, 11));
    const opacity = (robot) => (moment.stale ? 0.4 : 1) * (!robot || player.showsTeam(robot.team) ? 1 : 0.4);
    const trail = (robot) => player.match.trail(moment, robot, TRAIL_S).map(view.at);
    for (const [robot, pose] of moment.robots) {
      this.#spots.set(robot, { at: view.at(pose), radius });
      drawTrail(pen, trail(robot), robot.team.trail ?? robot.team.fill, 3.5, 0.6 * opacity(robot));
    }
    if (moment.ball) drawTrail(pen, trail(null), "#ffffff", 3, 0.85 * opacity(null));
    for (const entry of [...current.values()].flat()) this.#drawTarget(pen, entry, radius);
    const chosenLast = [...this.#spots].sort(([a], [b]) => (a === player.robot) - (b === player.robot));
    for (const [robot, { at }] of chosenLast) {
      pen.globalAlpha = opacity(robot);
      if (robot === player.robot) drawRing(pen, at, radius + 5, "#ffffff", 2);
      drawRobot(pen, robot, at, radius, moment.robots.get(robot).heading);
    }
    pen.globalAlpha = opacity(null);
    const ball = moment.ball && view.at(moment.ball);
    this.#drawLabels(pen, current, ball, width, height);
    if (ball) drawDot(pen, ball, Math.max(sizes.ball * view.scale, 0.4 * Math.min(radius, 11)), "#ffffff");
  }

  #note(moment) {
    const note = byId("field-note");
    if (!this.player.match.frames.length) setText(note, "Waiting for frames");
    else if (!moment || moment.stale) setText(note, "No frames at this moment");
    else setText(note, moment.scene.playing ? "" : "Play is stopped");
    note.hidden = !note.textContent;
  }

  /** Solid to a teammate and dashed to an opponent, with a ring round the target. */
  #drawTarget(pen, { robot, target, behavior }, radius) {
    const [from, to] = [this.#spots.get(robot), this.#spots.get(target)];
    if (!from || !to) return;
    const dashed = robot.team !== target.team;
    // A coat of white lifts any colour off the green.
    for (const colour of [behavior.colour, "rgb(255 255 255 / 0.3)"]) {
      drawLink(pen, from.at, to.at, { colour, width: dashed ? 1.75 : 2.5, gap: radius + 3, dashed });
      drawRing(pen, to.at, radius + 3, colour, 1.75);
    }
  }

  /** Each label goes where it hides least, and keeps its side while that is about as good. */
  #drawLabels(pen, current, ball, width, height) {
    const square = ([x, y], radius) => [x - radius, y - radius, 2 * radius, 2 * radius];
    const taken = [...this.#spots.values()].map(({ at, radius }) => square(at, radius));
    if (ball) taken.push(square(ball, 10));
    pen.font = font(11.5, 600);
    pen.textAlign = "left";
    for (const [robot, entries] of current) {
      if (!this.#spots.has(robot)) continue;
      const { at, radius } = this.#spots.get(robot);
      const texts = entries.map(
        ({ behavior, outcome }) => behavior.name + (outcome === "recognized" ? "" : ` · ${outcome}`),
      );
      const textWidth = Math.min(Math.max(...texts.map((text) => pen.measureText(text).width)), LONGEST_LABEL);
      const places = placesAround(at, radius + 9, textWidth + 25, ROW * entries.length + 2);
      const costs = places.map(
        (place, side) =>
          taken.reduce((sum, other) => sum + overlap(place, other), 0) -
          2 * overlap(place, [0, 0, width, height]) +
          (side === this.#labelSides.get(robot) ? 0 : 60 + side),
      );
      const side = costs.indexOf(Math.min(...costs));
      const [x, y] = places[side];
      this.#labelSides.set(robot, side);
      taken.push(places[side]);

      drawCallout(pen, places[side], at, radius, robot.team.trail ?? robot.team.fill);
      entries.forEach((entry, row) => {
        const middle = y + 1 + ROW * (row + 0.5);
        drawMark(pen, entry.behavior, x + 10, middle, 4.2, !wasRecognized(entry));
        pen.fillStyle = "#ffffff";
        pen.fillText(texts[row], x + 18, middle + 0.5, LONGEST_LABEL);
      });
    }
  }

  #robotAt({ offsetX, offsetY }) {
    let [nearest, least] = [null, 10];
    for (const [robot, { at, radius }] of this.#spots) {
      const distance = Math.hypot(at[0] - offsetX, at[1] - offsetY) - radius;
      if (distance < least) [nearest, least] = [robot, distance];
    }
    return nearest;
  }
}

/** Each goal in the colour of the team that defends it. */
function goalColours({ robots, leftTeam }) {
  const defender = (isLeft) => robots.find(({ team }) => (team.name === leftTeam) === isLeft)?.team.fill;
  return leftTeam == null ? [] : [defender(true), defender(false)];
}

function placesAround([x, y], gap, width, height) {
  const [left, right, above, below] = [x - gap - width, x + gap, y - gap - height, y + gap];
  const [centre, middle, pull] = [x - width / 2, y - height / 2, 0.4 * gap];
  // prettier-ignore
  return [
    [centre, above], [centre, below], [right, middle], [left, middle],
    [right - pull, above + pull], [left + pull, above + pull], [right - pull, below - pull], [left + pull, below - pull],
  ].map((corner) => [...corner, width, height]);
}

function overlap([ax, ay, aw, ah], [bx, by, bw, bh]) {
  return (
    Math.max(Math.min(ax + aw, bx + bw) - Math.max(ax, bx), 0) *
    Math.max(Math.min(ay + ah, by + bh) - Math.max(ay, by), 0)
  );
}
