export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

export const percent = (share) => `${Math.round(share * 100)}%`;

export const counted = (count, word, plural = `${word}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? word : plural}`;

/** How many of `items`, which are sorted by `t`, come at or before `t`. */
export function countUntil(items, t) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].t <= t) low = middle + 1;
    else high = middle;
  }
  return low;
}
