description: curves round the ball to face the goal
release_s: 0.4
when:
  has_ball: false
  ball_opponent_distance: {above: 0.2}
  ball_distance: {below: 1.1}
  ball_speed: {below: 0.4}
  ball_lead: {above: 0}
states:
  wrong_side:
    kind: initial
    lasts_s: 0.2
    next: rounding
    when:
      behind_ball: {below: 0.2}
      orbit_speed: {above: 0.3}
  rounding:
    lasts_s: 0.1
    next: behind
    when:
      orbit_speed: {above: 0.2}
  behind:
    kind: accept
    when:
      behind_ball: {above: 0.45}
      orbit_speed: {above: 0.1}
      ball_distance: {below: 0.35}
