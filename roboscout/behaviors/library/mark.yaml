description: stays with one opponent
target: opponent
release_s: 1.8
when:
  is_keeper: false
  opponent_possession: true
  opponent_paired: true
  opponent_distance: {below: 0.7}
  opponent_ball_distance: {above: 0.7}
  opponent_relative_speed: {below: 1.5}
  opponent_goal_side: {above: 0.88}
  opponent_since_touch: {above: 0.9}
  teammate_distance: {above: 0.33, or_unknown: true}
states:
  beside:
    kind: initial
    lasts_s: 0.3
    next: escorting
  escorting:
    kind: accept
    lasts_s: 10
    when:
      opponent_escort: {above: 0.25}
      opponent_time: {above: 0.6}
      opponent_distance: {below: 0.6, soft: 0.03}
