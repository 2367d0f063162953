"""Writes pump.csv: SIMULATED vibration features of a centrifugal pump. No real pump was measured.

Each row is one reading. Unbalance raises the vibration at the shaft's speed (1x), misalignment that
at twice the speed (2x), and a worn bearing the high band, its spikiness and the temperature. Mild
faults overlap with health, the room's temperature says nothing, and the probe sometimes drops out.

    python3 examples/make_pump.py > examples/pump.csv
"""

import math
import random

ROWS = 1200
STATES = ("healthy", "unbalance", "misaligned", "bearing")
HEADER = "rpm,flow_m3h,mount,vib_1x,vib_2x,vib_high,kurtosis,bearing_c,room_c,state"


def reading(rng: random.Random) -> str:
    def noise(spread: float) -> float:
        return math.exp(rng.gauss(0, spread))

    state = rng.choices(STATES, weights=(4, 2, 2, 2))[0]
    unbalance, misaligned, bearing = (rng.uniform(0.25, 1) * (state == s) for s in STATES[1:])
    rpm = rng.uniform(1200, 3000)
    speed = rpm / 3000
    flow = 40 * speed * rng.uniform(0.6, 1.2)
    mount = rng.choice(("rigid", "rubber"))
    resonance = 1 + (mount == "rubber") * 1.2 * math.exp(-(((rpm - 1800) / 350) ** 2))
    turbulence = 1 + 3 * abs(flow / (40 * speed) - 1)

    once = 1.6 * speed**2 * resonance * (1 + 3 * unbalance + 0.5 * misaligned) * noise(0.15)
    twice = 0.7 * speed * (1 + 3.2 * misaligned + 0.3 * unbalance) * noise(0.17)
    high = 0.5 * speed * turbulence * (1 + 2.2 * bearing) * noise(0.16)
    kurtosis = (3 + 2.5 * bearing) * noise(0.12)
    heat = 38 + 16 * speed + 12 * bearing + 5 * misaligned + rng.gauss(0, 2.5)
    probe = f"{heat:.1f}" if rng.random() > 0.02 else ""
    room = rng.gauss(21, 4)
    return (
        f"{rpm:.0f},{flow:.1f},{mount},{once:.3f},{twice:.3f},{high:.3f},"
        f"{kurtosis:.2f},{probe},{room:.1f},{state}"
    )


def main() -> None:
    rng = random.Random(1)
    print(HEADER)
    for _ in range(ROWS):
        print(reading(rng))


if __name__ == "__main__":
    main()
