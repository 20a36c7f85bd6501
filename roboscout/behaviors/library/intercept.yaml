description: cuts off a ball that an opponent played
release_s: 0.1
timeout_s: 1.5
when:
  is_keeper: false
  teammate_ball: false
states:
  racing:
    kind: initial
    lasts_s: 0.2
    next: arriving
    when:
      opponent_ball: true
      ball_kicked: true
      ball_free_time: {above: 0.15}
      ball_speed: {above: 0.8}
      speed: {above: 0.2}
  arriving:
    lasts_s: 0.1
    next: cuts_it_off
    when:
      opponent_ball: true
      opponent_has_ball: false
      ball_distance: {below: 0.6}
  cuts_it_off:
    kind: accept
    lasts_s: 0.2
    when:
      last_touch: true
      possession_time: {below: 0.4}
