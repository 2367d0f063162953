/* A simulated motor, sampled once a second. Its current heats the winding, which heats the frame,
 * which the air cools. A device can measure the current and the air, but not the winding. */
#ifndef MOTOR_H
#define MOTOR_H

#include <stdint.h>

typedef struct {
    uint32_t random;
    float current, air, frame, winding; /* in amperes, and degrees Celsius */
} motor;

/* From 0 to 1. */
static inline float motor_random(motor *m)
{
    m->random = m->random * 1664525UL + 1013904223UL;
    return (float)(m->random >> 8) / 16777216.0f;
}

static inline void motor_step(motor *m)
{
    if (motor_random(m) < 0.03f)
        m->current = 10 * motor_random(m);
    m->air += (20 - m->air) / 200 + (motor_random(m) - 0.5f);
    float heat = 0.02f * m->current * m->current * (1 + 0.004f * (m->winding - 20));
    float flow = (m->winding - m->frame) / 12;
    m->winding += heat - flow;
    m->frame += flow / 2 - (m->frame - m->air) / 50;
}

/* One that has been running for a while. */
static inline motor motor_start(uint32_t seed)
{
    motor m = {seed, 0, 20, 20, 20};
    for (int t = 0; t < 500; t++)
        motor_step(&m);
    return m;
}

#endif
