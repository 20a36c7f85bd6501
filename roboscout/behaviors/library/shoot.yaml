description: kicks at the goal
instantiate_s: 0
when:
  since_kick: {below: 0.5, soft: 0.05}
  kick_speed: {above: 2.5}
  last_touch: true
  ball_kicked: true
states:
  struck:
    kind: initial
    lasts_s: 0.02
    next: at_goal
  at_goal:
    kind: accept
    when:
      ball_distance: {above: 0.25}
      goal_miss: {below: 0.2, soft: 0.1}
      goal_time: {below: 2}
      goal_distance: {below: 6.5, soft: 0.2}
