description: follows the ball along its own goal
release_s: 1.0
when:
  is_keeper: true
  has_ball: false
  own_goal_distance: {below: 1.1}
states:
  in_goal:
    kind: initial
    lasts_s: 0.3
    next: following
    when:
      speed: {above: 0.15}
  following:
    kind: accept
    lasts_s: 10
    when:
      cover_distance: {below: 0.6}
