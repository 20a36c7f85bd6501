description: kicks at the goal
states:
  in_reach:
    kind: initial
    lasts_s: 0.5
    next: at_goal
    when:
      ball_distance: {below: 0.15}
  at_goal:
    kind: accept
    when:
      since_kick: {below: 0.25, soft: 0.05}
      last_touch: true
      ball_speed: {above: 4}
      goal_miss: {below: 0.14, soft: 0.05}
      goal_time: {below: 1.3}
