description: kicks for a teammate, whether or not it arrives
target: receiver
release_s: 0.3
when:
  since_kick: {below: 0.29, soft: 0.05}
  last_touch: true
states:
  struck:
    kind: initial
    lasts_s: 0.02
    next: on_its_way
    when:
      opponent_distance: {above: 0.15}
  on_its_way:
    kind: accept
    when:
      ball_speed: {above: 2.2}
      ball_distance: {above: 0.13}
      receiver_lead: {above: 0}
      goal_time: {above: 1.3}
