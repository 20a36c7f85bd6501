description: stays with one opponent
target: opponent
release_s: 0.6
when:
  is_keeper: false
  opponent_distance: {below: 0.7}
  opponent_ball_distance: {above: 0.8}
  opponent_relative_speed: {below: 0.7}
  opponent_goal_side: {above: 0.5}
states:
  beside:
    kind: initial
    lasts_s: 0.7
    next: staying
  staying:
    kind: accept
    lasts_s: 10
    when:
      opponent_time: {above: 0.5}
