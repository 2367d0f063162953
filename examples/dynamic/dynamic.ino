// Estimates a motor's winding temperature on an Uno, which is switched on while the motor is hot.
#include "model.h"
#include "motor.h"

static model_stream stream;
static motor plant;
static long seconds;

static int16_t sample_of(float raw, float offset, float scale)
{
    return (int16_t)lround((raw - offset) * scale);
}

void setup()
{
    Serial.begin(115200);
    Serial.println(model_self_test() == 0 ? "self-test passed" : "self-test failed");
    plant = motor_start(99);
    model_reset(&stream);
}

void loop()
{
    int16_t sample[MODEL_CHANNELS];
    int32_t answer[MODEL_OUTPUTS];
    for (int t = 0; t < 10; t++, seconds++) {
        motor_step(&plant); // read the sensors here
        sample[MODEL_IN_CURRENT] =
            sample_of(plant.current, MODEL_OFFSET_IN_CURRENT, MODEL_SCALE_IN_CURRENT);
        sample[MODEL_IN_AIR] = sample_of(plant.air, MODEL_OFFSET_IN_AIR, MODEL_SCALE_IN_AIR);
        model_push(&stream, sample, answer);
    }
    Serial.print(seconds < MODEL_SETTLING ? "settling " : "estimate ");
    Serial.println((float)answer[0] / MODEL_SCALE_OUT_WINDING + MODEL_OFFSET_OUT_WINDING, 1);
    Serial.print("truth ");
    Serial.println(plant.winding, 1);
}
