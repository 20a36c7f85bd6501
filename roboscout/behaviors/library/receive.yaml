description: meets a teammate's pass
target: passer
release_s: 0.1
timeout_s: 1.5
when:
  opponent_ball: false
states:
  expecting:
    kind: initial
    lasts_s: 0.2
    next: arriving
    when:
      teammate_ball: true
      ball_kicked: true
      is_receiver: true
      ball_incoming: {above: 0.3}
  arriving:
    lasts_s: 0.1
    next: meets_it
    when:
      last_touch: false
      ball_distance: {below: 0.6}
  meets_it:
    kind: accept
    lasts_s: 0.2
    when:
      last_touch: true
      possession_time: {below: 0.4}
