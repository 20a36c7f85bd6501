description: passes, runs on and gets the ball back
target: passer
timeout_s: 7
when:
  opponent_ball: false
  players_since_kick: {below: 2.5}
  since_kick: {below: 7}
states:
  passed:
    kind: initial
    lasts_s: 0.2
    next: running_on
    when:
      last_touch: true
      ball_kicked: true
      receiver_angle: {above: 0.9}
  running_on:
    lasts_s: 0.2
    next: gets_it_back
    when:
      players_since_kick: {below: 1.5}
      has_ball: false
  gets_it_back:
    kind: accept
    when:
      players_since_kick: {above: 0.5}
      run_since_kick: {above: 0.7}
      ball_distance: {below: 0.3}
      possession_time: {below: 0.4}
      teammate_distance: {above: 0.5}
