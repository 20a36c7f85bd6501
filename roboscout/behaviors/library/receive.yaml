description: meets a teammate's pass
target: passer
release_s: 0.4
states:
  expecting:
    kind: initial
    lasts_s: 0.1
    next: meets_it
    when:
      teammate_ball: true
      ball_kicked: true
      is_receiver: true
      ball_incoming: {above: 0.3}
  meets_it:
    kind: accept
    when:
      opponent_ball: false
      ball_distance: {below: 0.3}
      ball_path_distance: {below: 0.15}
