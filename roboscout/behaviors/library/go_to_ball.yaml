description: moves to get the ball, still or rolling
release_s: 0.4
when:
  has_ball: false
  speed: {above: 0.5}
  meeting_course: {above: 0.8}
  meeting_lead: {above: -0.1, soft: 0.1}
states:
  sets_off:
    kind: initial
    lasts_s: 0.2
    next: closing_in
  closing_in:
    kind: accept
    lasts_s: 3
