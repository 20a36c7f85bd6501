description: moves to get the ball, still or rolling
release_s: 1.1
when:
  has_ball: false
  ball_closing: {above: 0.3}
  meeting_lead: {above: 0, soft: 0.1}
states:
  sets_off:
    kind: initial
    lasts_s: 0.09
    next: closing_in
    when:
      meeting_distance: {above: 0.18}
  closing_in:
    kind: accept
    lasts_s: 3
    when:
      ball_approach: {above: 0.24}
      ball_distance: {below: 1.1}
      meeting_course: {above: 0.55}
      opponent_has_ball: false
      ball_incoming: {below: 2.4}
