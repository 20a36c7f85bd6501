description: moves into the way from the ball's carrier to the goal
target: carrier
release_s: 0.75
when:
  opponent_ball: true
  ball_opponent_distance: {below: 0.17}
  is_keeper: false
  cover_angle: {above: 0.5}
  ball_distance: {above: 0.2, below: 1.25}
  cover_closing: {above: -1.2}
states:
  moving_in:
    kind: initial
    lasts_s: 0.18
    next: in_the_way
    when:
      cover_closing: {above: 0.03}
      speed: {above: 0.2}
      cover_distance: {below: 0.22}
  in_the_way:
    kind: accept
    lasts_s: 3
    when:
      cover_distance: {below: 0.25}
      ball_relative_speed: {below: 1.3}
