// The field's markings, in metres. Frames give only length, width and goal width; the rest follows the rule books.

const LINE = "rgb(255 255 255 / 0.42)";

/** A field of human size is marked as in soccer and the 2D league, and a smaller one as in the Small Size League. */
export function pitchSizes({ length, goal_width: goal }) {
  return length >= 50
    ? {
        circle: 9.15,
        areas: [
          [16.5, 40.32],
          [5.5, 18.32],
        ],
        goalDepth: 2.44,
        margin: 4,
        robot: 0.3,
        ball: 0.085,
      }
    : { circle: 0.5, areas: [[goal, 2 * goal]], goalDepth: 0.18, margin: 0.04 * length, robot: 0.09, ball: 0.0215 };
}

/** Metres to pixels. A zoomed view centres on `focus`, as far as the field's edges allow. */
export function projection(field, width, height, zoom = 1, focus = { x: 0, y: 0 }) {
  const { margin } = pitchSizes(field);
  const [reachX, reachY] = [field.length / 2 + margin, field.width / 2 + margin];
  const scale = zoom * Math.min(width / 2 / reachX, height / 2 / reachY);
  const centre = (wanted, spare) => Math.max(-Math.max(spare, 0), Math.min(wanted, Math.max(spare, 0)));
  const [x0, y0] = [centre(focus.x, reachX - width / 2 / scale), centre(focus.y, reachY - height / 2 / scale)];
  return { scale, at: ({ x, y }) => [width / 2 + (x - x0) * scale, height / 2 - (y - y0) * scale] };
}

/** `goalColours` are those of the left and the right goal. */
export function drawPitch(pen, field, { scale, at }, goalColours = []) {
  const { circle, areas, goalDepth } = pitchSizes(field);
  const [halfX, halfY] = [field.length / 2, field.width / 2];
  const box = (x, depth, span) => [...at({ x, y: span / 2 }), depth * scale, span * scale];

  pen.fillStyle = "rgb(255 255 255 / 0.028)";
  for (let stripe = 0; stripe < 12; stripe += 2) {
    pen.fillRect(...box(-halfX + (stripe * field.length) / 12, field.length / 12, field.width));
  }
  pen.strokeStyle = LINE;
  pen.lineWidth = 1.25;
  pen.beginPath();
  pen.arc(...at({ x: 0, y: 0 }), circle * scale, 0, 2 * Math.PI);
  pen.moveTo(...at({ x: 0, y: halfY }));
  pen.lineTo(...at({ x: 0, y: -halfY }));
  pen.rect(...box(-halfX, field.length, field.width));
  for (const side of [-1, 1]) {
    for (const [depth, span] of areas) pen.rect(...box(side * halfX, -side * depth, span));
  }
  pen.stroke();

  [-1, 1].forEach((side, index) => {
    const goal = box(side * halfX, side * goalDepth, field.goal_width);
    pen.fillStyle = pen.strokeStyle = goalColours[index] ?? LINE;
    pen.globalAlpha = 0.3;
    pen.fillRect(...goal);
    pen.globalAlpha = 1;
    pen.strokeRect(...goal);
  });
}
