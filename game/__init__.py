"""The game itself: rules, world, views, pilot and match. No sockets, clock or drawing."""
