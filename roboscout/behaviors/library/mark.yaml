description: stays with one opponent
target: opponent
release_s: 1.3
when:
  is_keeper: false
  opponent_possession: true
  opponent_paired: true
  opponent_distance: {below: 0.7}
  opponent_ball_distance: {above: 0.7}
  opponent_relative_speed: {below: 1.2}
  opponent_goal_side: {above: 0.75}
  teammate_distance: {above: 0.33, or_unknown: true}
states:
  beside:
    kind: initial
    lasts_s: 0.5
    next: staying
  staying:
    kind: accept
    lasts_s: 10
    when:
      opponent_time: {above: 0.5}
      opponent_distance: {below: 0.58}
      opponent_relative_speed: {below: 0.6}
