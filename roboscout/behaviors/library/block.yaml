description: moves into the way from the ball's carrier to the goal
target: carrier
release_s: 0.5
when:
  opponent_ball: true
  is_keeper: false
  cover_angle: {above: 0.5}
  ball_distance: {below: 2}
states:
  moving_in:
    kind: initial
    lasts_s: 0.2
    next: in_the_way
    when:
      cover_closing: {above: 0.3}
  in_the_way:
    kind: accept
    lasts_s: 3
    when:
      cover_distance: {below: 0.25}
