description: moves to get the ball, still or rolling
release_s: 0.8
when:
  has_ball: false
  ball_closing: {above: 0.54}
states:
  sets_off:
    kind: initial
    lasts_s: 0.07
    next: [closing_in, chasing]
    when:
      meeting_distance: {above: 0.16}
      receiver_miss: {above: 0.4, or_unknown: true}
  closing_in:
    kind: accept
    lasts_s: 3
    when:
      meeting_lead: {above: 0.02, soft: 0.1}
      meeting_lead_opponent: {above: -0.3, soft: 0.1}
      opponent_has_ball: false
      ball_approach: {above: 0.2}
      ball_distance: {below: 1}
      meeting_course: {above: 0.65}
      ball_incoming: {below: 2.4}
  chasing:
    kind: accept
    lasts_s: 3
    when:
      ball_closing: {above: 1.7}
      ball_course: {above: 0.7}
      ball_lead: {above: 0, soft: 0.1}
      ball_distance: {below: 2.5}
      ball_incoming: {below: -0.2}
      ball_own_goal_distance: {above: 1.4}
