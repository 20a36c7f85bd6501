description: stays with one opponent
target: opponent
release_s: 1.3
when:
  is_keeper: false
  opponent_distance: {below: 0.7}
  opponent_ball_distance: {above: 0.7}
  opponent_relative_speed: {below: 1.2}
  opponent_goal_side: {above: 0.75}
  opponent_possession: true
  opponent_paired: true
  teammate_distance: {above: 0.33}
states:
  beside:
    kind: initial
    lasts_s: 0.45
    next: staying
  staying:
    kind: accept
    lasts_s: 10
    when:
      opponent_time: {above: 0.2}
