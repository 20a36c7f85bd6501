# RoboCup Small Size League, division A. Its values are the defaults in profile.py.
extends: ssl
