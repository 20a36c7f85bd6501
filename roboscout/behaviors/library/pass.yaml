description: kicks for a teammate, whether or not it arrives
target: receiver
instantiate_s: 0
when:
  since_kick: {below: 0.5, soft: 0.05}
  kick_speed: {above: 1.3}
  last_touch: true
  ball_kicked: true
states:
  struck:
    kind: initial
    lasts_s: 0.02
    next: on_its_way
  on_its_way:
    kind: accept
    when:
      ball_distance: {above: 0.3}
      receiver_miss: {below: 0.8}
      receiver_angle: {above: 0.93, soft: 0.02}
      receiver_distance: {below: 7, soft: 0.3}
      receiver_spare_time: {above: 0.12}
      goal_miss: {above: 0.1}
