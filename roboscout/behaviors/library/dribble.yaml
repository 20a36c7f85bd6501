description: travels with the ball
release_s: 0.6
when:
  has_ball: true
states:
  has_it:
    kind: initial
    lasts_s: 0.1
    next: travelling
    when:
      speed: {above: 0.2}
  travelling:
    kind: accept
    when:
      speed: {above: 0.3}
      carried: {above: 0.33}
