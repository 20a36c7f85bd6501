description: moves into the way from the ball's carrier to the goal
target: carrier
release_s: 0.46
when:
  is_keeper: false
  field_x: {below: -1.5}
  meeting_lead_opponent: {below: -0.1, soft: 0.1}
  cover_lead: {above: -0.14, soft: 0.05}
  ball_distance: {below: 0.88}
  own_goal_facing: {below: 0.75, or_unknown: true}
states:
  best_placed:
    kind: initial
    lasts_s: 0.08
    next: cutting_in
  cutting_in:
    kind: accept
    lasts_s: 3
    when:
      opponent_ball: true
      speed: {above: 0.13}
      cover_course: {above: -0.15}
