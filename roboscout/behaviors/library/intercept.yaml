description: cuts off a ball that an opponent played
release_s: 0.4
when:
  is_keeper: false
states:
  racing:
    kind: initial
    lasts_s: 0.1
    next: cuts_it_off
    when:
      opponent_ball: true
      ball_free_time: {above: 0.2}
      ball_speed: {above: 0.6}
      meeting_lead: {above: -0.05, soft: 0.05}
  cuts_it_off:
    kind: accept
    when:
      ball_distance: {below: 0.3}
      ball_path_distance: {below: 0.15}
      speed: {above: 0.3}
