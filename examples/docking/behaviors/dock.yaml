description: drives up to the charger, creeps in and stays
timeout_s: 20
release_s: 1
states:
  approaching:
    kind: initial
    next: creeping_in
    when:
      charger_distance: {above: 0.4, below: 2}
      charger_closing: {above: 0.1}
  creeping_in:
    next: docked
    when:
      charger_distance: {below: 0.6}
      speed: {below: 0.6}
  docked:
    kind: accept
    lasts_s: 60
    when:
      charger_distance: {below: 0.15}
      speed: {below: 0.12}
