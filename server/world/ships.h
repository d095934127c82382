// Thrust, keel and rudder. They act on a ship's velocity, so they work for any hull and any float mode but `point`.
#pragma once

#include "physics/bodies.h"

typedef struct {
    float throttle, rudder; // from -1 to 1
    float target_speed;     // m/s, which follows the throttle at a limited rate
    float thrust_integral;  // m/s^2: the speed controller's integral term
    float yaw_integral;     // rad/s^2: the turn controller's
} tw_ship_controls;

// Returns whether the ship drove through the water, and so leaves a wake.
bool tw_ship_drive(tw_ship_controls *controls, tw_bodies *bodies, uint32_t index, float water_density);
