// The buttons, the scrubber and the choices under the field.

import { byId, html, setText } from "./dom.js";

const CHOICES = { speed: "speed", zoom: "zoom", span: "spanS" };

export class Transport {
  #clock = byId("clock").appendChild(html("b", {}));
  #sourceTime = byId("clock").appendChild(html("span", { class: "quiet", title: "Time as frames and events give it" }));

  constructor(player) {
    this.player = player;
    byId("play").addEventListener("click", () => player.togglePlay());
    byId("previous").addEventListener("click", () => player.stepEntry(-1));
    byId("next").addEventListener("click", () => player.stepEntry(1));
    byId("live").addEventListener("click", () => player.goLive());
    byId("live").hidden = !player.isLive;
    byId("scrubber").addEventListener("input", ({ target }) => player.seek(target.valueAsNumber));
    byId("outcomes").addEventListener("change", ({ target }) => player.set({ outcomes: target.value }));
    for (const [id, name] of Object.entries(CHOICES)) {
      byId(id).addEventListener("change", ({ target }) => player.set({ [name]: Number(target.value) }));
    }
  }

  render() {
    const { player } = this;
    const { match, t } = player;
    byId("play").ariaLabel = player.playing ? "Pause" : "Play";
    byId("live").ariaPressed = player.following;
    setText(this.#clock, match.clock.text(t));
    setText(this.#sourceTime, `t = ${match.clock.sourceTime(t).toFixed(2)}`);
    const value = player.following ? match.end : t;
    Object.assign(byId("scrubber"), { min: match.start, max: match.end, value, ariaValueText: match.clock.text(t, 0) });
    for (const [id, name] of [...Object.entries(CHOICES), ["outcomes", "outcomes"]]) {
      // Writing to an open menu would close it.
      if (byId(id).value !== String(player[name])) byId(id).value = player[name];
    }
  }
}
