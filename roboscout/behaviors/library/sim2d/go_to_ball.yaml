description: moves to get the ball, still or rolling
release_s: 0.5
when:
  last_touch: false
  meeting_lead: {above: -0.07, soft: 0.1}
  meeting_lead_opponent: {above: -0.35, soft: 0.1}
states:
  best_placed:
    kind: initial
    lasts_s: 0.15
    next: closing_in
  closing_in:
    kind: accept
    lasts_s: 3
    when:
      meeting_closing: {above: -0.07, soft: 0.05}
      meeting_distance: {below: 1.7}
