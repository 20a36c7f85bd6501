description: travels with the ball, kicking it ahead and running after it
release_s: 0.88
when:
  last_touch: true
  ball_distance: {below: 0.25}
  ball_speed: {above: 0.4, below: 3.5}
states:
  has_it:
    kind: initial
    lasts_s: 0.13
    next: travelling
  travelling:
    kind: accept
    lasts_s: 3
    when:
      speed: {above: 0.36}
      meeting_course: {above: 0.65}
