// A lane for each robot. A mark stands at each signal, on a bar from the behavior's start to its end.

import { clockText } from "./clock.js";
import { byId, changeWatcher, font, freshCanvas } from "./dom.js";
import { entryText } from "./event_list.js";
import { isBreak, wasRecognized } from "./match.js";
import { clamp, countUntil } from "./numbers.js";
import { drawMark } from "./palette.js";

const GUTTER = 84;
const AXIS = 18;
const RIGHT = 14;
const TICK_STEPS_S = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];

export class TimelineView {
  #canvas = byId("timeline");
  #fromT = -Infinity;
  #dragging = false;
  #layout = null;
  #robotChanged = changeWatcher();

  constructor(player) {
    this.player = player;
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (press) => {
      const { robot, entry, t } = this.#pointedAt(press);
      this.#dragging = press.offsetX >= GUTTER && !entry;
      if (entry) player.jumpTo(entry);
      else if (this.#dragging) player.seek(t);
      else player.set({ robot: robot ?? null });
      canvas.setPointerCapture(press.pointerId);
    });
    canvas.addEventListener("pointermove", (move) => {
      const { robot, entry, t } = this.#pointedAt(move);
      if (this.#dragging) player.seek(t);
      canvas.title = entry ? entryText(entry) : (robot?.name ?? "");
      canvas.style.cursor = entry || move.offsetX < GUTTER ? "pointer" : "";
    });
    canvas.addEventListener("lostpointercapture", () => (this.#dragging = false));
  }

  render() {
    const { player } = this;
    const robots = player.match.robots.filter((robot) => player.showsTeam(robot.team));
    const lane = clamp(Math.floor((0.23 * innerHeight) / robots.length), 11, 20);
    this.#canvas.style.height = `${AXIS + lane * Math.max(robots.length, 4) + 4}px`;
    const { pen, width, height } = freshCanvas(this.#canvas);
    const { color: ink, accentColor: accent } = getComputedStyle(this.#canvas);
    const spanS = this.#moveWindow();
    const perSecond = Math.max(width - GUTTER - RIGHT, 1) / spanS;
    const x = (t) => GUTTER + (t - this.#fromT) * perSecond;
    const layout = (this.#layout = { robots, lane, perSecond, x, width, height, marks: [] });

    if (this.#robotChanged(player.robot) && robots.includes(player.robot)) {
      const [box, top] = [byId("lanes"), AXIS + lane * robots.indexOf(player.robot)];
      box.scrollTop = clamp(box.scrollTop, top + 2 * lane - box.clientHeight, top - AXIS);
    }

    pen.fillStyle = ink;
    this.#drawLanes(pen, layout, accent);
    this.#drawTicks(pen, layout, spanS);
    pen.beginPath();
    pen.rect(GUTTER - 5, 0, width, height);
    pen.clip();
    this.#drawStoppages(pen, layout, spanS);
    this.#drawEntries(pen, layout, spanS, ink);
    pen.globalAlpha = 1;
    pen.fillStyle = accent;
    pen.fillRect(x(player.t) - 0.75, AXIS - 4, 1.5, height);
    pen.fill(new Path2D(`M${x(player.t) - 5} ${AXIS - 7}h10l-5 7z`));
  }

  /** The window stands still until the playhead leaves it, except that it rolls along with a live feed. */
  #moveWindow() {
    const { match, t, following, isLive } = this.player;
    const wholeS = Math.max(match.end - match.start, 1);
    const spanS = isLive && this.player.spanS < Infinity ? this.player.spanS : Math.min(this.player.spanS, wholeS);
    if (this.#dragging) this.#fromT = clamp(this.#fromT, t - spanS, t);
    else if (following) this.#fromT = t - spanS;
    else if (t < this.#fromT || t > this.#fromT + spanS) this.#fromT = t - 0.25 * spanS;
    this.#fromT = clamp(this.#fromT, match.start, match.end - spanS);
    return spanS;
  }

  #drawLanes(pen, { robots, lane, width }, accent) {
    const ink = pen.fillStyle;
    robots.forEach((robot, index) => {
      const top = AXIS + index * lane;
      const [chosen, leads] = [robot === this.player.robot, robot.team !== robots[index - 1]?.team];
      pen.fillStyle = chosen ? accent : ink;
      pen.globalAlpha = chosen ? 0.16 : 0.035 * (index % 2);
      pen.fillRect(0, top, width, lane);
      pen.fillStyle = ink;
      pen.globalAlpha = 0.16;
      if (leads) pen.fillRect(0, top, width, 1);
      pen.globalAlpha = chosen ? 1 : 0.72;
      pen.font = font(Math.min(lane - 1, 11), chosen ? 700 : 500);
      pen.textAlign = "right";
      pen.fillText(robot.id, GUTTER - 16, top + lane / 2 + 0.5, 18);
      pen.textAlign = "left";
      const { name } = robot.team;
      if (leads) pen.fillText(name.length > 8 ? `${name.slice(0, 6)}…` : name, 10, top + lane / 2 + 1.5, GUTTER - 44);
      pen.globalAlpha = 1;
      pen.fillStyle = robot.team.fill;
      pen.fillRect(GUTTER - 11, top + leads, 3, lane - leads);
    });
    pen.fillStyle = ink;
  }

  #drawTicks(pen, { perSecond, x, width, height }, spanS) {
    const stepS = TICK_STEPS_S.find((step) => step * perSecond >= 80) ?? spanS / 4;
    let freeX = 0;
    pen.font = font(10.5);
    pen.textAlign = "center";
    this.player.match.clock.stretches.forEach(({ first, last, offset }, index, all) => {
      const fromS = Math.max(this.#fromT - offset, index ? first : -Infinity);
      const toS = Math.min(this.#fromT + spanS - offset, index < all.length - 1 ? last : Infinity);
      for (let tick = 0; tick <= (toS - fromS) / stepS; tick++) {
        const sourceT = (Math.ceil(fromS / stepS) + tick) * stepS;
        const at = x(sourceT + offset);
        if (sourceT > toS || at < freeX) continue;
        freeX = at + 60;
        pen.globalAlpha = 0.08;
        pen.fillRect(Math.round(at), AXIS, 1, height);
        pen.globalAlpha = 0.65;
        if (at < width - 24) pen.fillText(clockText(sourceT, stepS < 1 ? 1 : 0), at, 7);
      }
    });
  }

  /** A light band where play is stopped, and a darker one where there are no frames. */
  #drawStoppages(pen, { x, height }, spanS) {
    const { frames } = this.player.match;
    const shade = (index) =>
      isBreak(frames[index], frames[index + 1]) ? 0.12 : frames[index].scene.playing ? 0 : 0.055;
    const last = Math.min(countUntil(frames, this.#fromT + spanS), frames.length - 1);
    for (let from = Math.max(countUntil(frames, this.#fromT) - 1, 0), to = from; from < last; from = to) {
      while (to < last && shade(to) === shade(from)) to++;
      pen.globalAlpha = shade(from);
      pen.fillRect(x(frames[from].t), AXIS, x(frames[to].t) - x(frames[from].t), height);
    }
  }

  #drawEntries(pen, { robots, lane, perSecond, x, marks }, spanS, ink) {
    const { player } = this;
    const lanes = new Map(robots.map((robot, index) => [robot, { y: AXIS + (index + 0.5) * lane, freeX: -Infinity }]));
    const radius = Math.min(0.36 * lane, perSecond < 8 ? 2.5 : 5);
    const inView = player.shown.filter(({ start, end }) => end >= this.#fromT && start <= this.#fromT + spanS);
    // Short bars go on top of long ones, and replace them there: mixed colours would mean nothing.
    const seconds = ({ start, end }) => Math.min(end, player.match.end) - start;
    for (const entry of inView.toSorted((a, b) => seconds(b) - seconds(a))) {
      const { robot, behavior, start, end } = entry;
      const [left, right] = [x(Math.max(start, this.#fromT - 1)), x(Math.min(end, player.match.end))];
      const thickness = wasRecognized(entry) ? 0.64 * lane : 1.5;
      pen.fillStyle = behavior.colour;
      pen.beginPath();
      pen.roundRect(left, lanes.get(robot).y - thickness / 2, right - left, thickness, 2);
      [pen.globalCompositeOperation, pen.globalAlpha] = ["destination-out", 1];
      pen.fill();
      [pen.globalCompositeOperation, pen.globalAlpha] = ["source-over", wasRecognized(entry) ? 0.4 : 0.8];
      pen.fill();
    }
    for (const entry of inView) {
      const own = lanes.get(entry.robot);
      // Signals of one moment, such as a kick and a pass, stand side by side.
      const at = clamp(own.freeX, x(entry.t), x(entry.t) + (perSecond < 8 ? 0 : 4 * radius));
      own.freeX = at + 1.9 * radius;
      marks.push({ entry, at });
      pen.globalAlpha = 1;
      drawMark(pen, entry.behavior, at, own.y, radius, !wasRecognized(entry));
      if (entry.outcome === "false alarm") {
        pen.strokeStyle = ink;
        pen.stroke(new Path2D(`M${at - radius} ${own.y + radius}l${2 * radius} ${-2 * radius}`));
      }
    }
  }

  #pointedAt({ offsetX, offsetY }) {
    const { robots, lane, perSecond, marks } = this.#layout;
    const robot = robots[Math.floor((offsetY - AXIS) / lane)];
    const away = ({ at }) => Math.abs(at - offsetX);
    const near = marks.filter((mark) => mark.entry.robot === robot && away(mark) <= 7 && offsetX >= GUTTER - 5);
    const entry = near.sort((a, b) => away(a) - away(b))[0]?.entry;
    return { robot, entry, t: this.#fromT + (offsetX - GUTTER) / perSecond };
  }
}
