# A warehouse robot that docks at a charger: no ball, no soccer, no Python.
#   roboscout serve --config examples/docking/settings.yaml
profile: warehouse
behaviors: behaviors
profiles:
  warehouse:
    shipped_behaviors: []
    noise_m: 0.01
    robot_acceleration_m_s2: 1
    places:
      charger: {x: 4.0, y: 1.5}
