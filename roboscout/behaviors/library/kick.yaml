description: sends the ball away
instantiate_s: 0
release_s: 0.05
when:
  since_kick: {below: 0.4, soft: 0.05}
  kick_speed: {above: 1.3}
  last_touch: true
  ball_kicked: true
states:
  struck:
    kind: initial
    lasts_s: 0.01
    next: away
  away:
    kind: accept
    when:
      ball_distance: {above: 0.22}
      ball_incoming: {below: -1.0}
