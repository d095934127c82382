#include "render/passes/water_surface.h"

#include "core/assert.h"

constexpr float LENS_STEP = 0.05f;          // metres; mirrors frame.glsl
constexpr double MAX_GAUGE_DISTANCE = 1000; // metres from the anchor, beyond which a float is too coarse
constexpr uint32_t GAUGE_BATCH_SIZE = 256;

// Mirrors the TwWaves block of waves.glsl.
typedef struct {
    float cartoon_u[2], cartoon_phases[2], cartoon_height, cartoon_size, reach;
    uint32_t count;
    struct {
        float k[2], phase, amplitude, reach[2], wavelength, unused;
    } waves[TIDEWIRE_MOST_WAVES];
} waves_block;

void tw_water_surface_init(tw_water_surface *surface, tw_resources *resources)
{
    int swell_size = resources->preset->textures.swell_size, wavelet_size = resources->preset->textures.wavelet_size;
    surface->ripples = tw_gpu_ripples_create(resources);
    surface->wave_buffer = tw_resources_create_buffer(resources);
    surface->position_buffer = tw_resources_create_buffer(resources);
    surface->height_buffer = tw_resources_create_buffer(resources);
    surface->lens_buffer = tw_resources_create_buffer(resources);
    surface->gauge_program = tw_resources_create_program(resources, "gauges.comp", nullptr, nullptr);
    surface->swell_program = tw_resources_create_program(resources, "swell.comp", nullptr, nullptr);
    surface->wavelet_program = tw_resources_create_program(resources, "wavelets.comp", nullptr, nullptr);
    surface->swell_map = tw_resources_create_texture(
        resources, (tw_gl_texture_desc){.format = GL_RGBA16F, .width = swell_size, .height = swell_size});
    surface->wavelet_maps = tw_resources_create_texture(
        resources, (tw_gl_texture_desc){GL_RGBA16F, wavelet_size, wavelet_size, TW_WAVELET_LAYER_COUNT,
                                        .has_mipmaps = true, .repeats = true});
}

static void upload_waves(GLuint buffer, const tidewire_waves *waves)
{
    waves_block block = {.cartoon_u = {waves->cartoon.u_x, waves->cartoon.u_y},
                         .cartoon_phases = {waves->cartoon.ring_phase, waves->cartoon.band_phase},
                         .cartoon_height = waves->is_cartoon ? waves->cartoon.height : 0,
                         .cartoon_size = waves->cartoon.size,
                         .count = waves->is_cartoon ? 0 : waves->count};
    for (uint32_t i = 0; i < block.count; i++) {
        const tidewire_wave *wave = &waves->waves[i];
        block.waves[i] = (typeof(block.waves[0])){.k = {wave->kx, wave->kz},
                                                  .phase = wave->phase,
                                                  .amplitude = wave->amplitude,
                                                  .reach = {wave->reach_x, wave->reach_z},
                                                  .wavelength = TW_TAU_F / fmaxf(wave->wavenumber, 1e-9f)};
        block.reach += hypotf(wave->reach_x, wave->reach_z);
    }
    tw_gl_stream_block(GL_UNIFORM_BUFFER, TW_BLOCK_WAVES, buffer, &block, sizeof block);
}

void tw_water_surface_update(tw_water_surface *surface, const tw_frame_water *water, bool is_drawn)
{
    tw_gpu_ripples_advance(surface->ripples, water->ripples, water->moment);
    if (is_drawn)
        tw_gpu_ripples_update_normal_map(surface->ripples);
    tw_gpu_ripples_bind(surface->ripples, water->anchor.x, water->anchor.z);
    upload_waves(surface->wave_buffer, water->waves);
}

// Leaves `output` bound to GL_SHADER_STORAGE_BUFFER.
static void compute_heights(const tw_water_surface *surface, const vec2s *positions, uint32_t count, GLuint output)
{
    TW_ASSERT(count <= GAUGE_BATCH_SIZE);
    tw_gl_stream_block(GL_SHADER_STORAGE_BUFFER, 0, surface->position_buffer, positions, count * sizeof *positions);
    tw_gl_stream_block(GL_SHADER_STORAGE_BUFFER, 1, output, nullptr, GAUGE_BATCH_SIZE * sizeof(float));
    glUseProgram(surface->gauge_program);
    glUniform1ui(0, count);
    tw_gl_dispatch_grid((int)count, 1);
}

void tw_water_surface_generate_maps(tw_water_surface *surface, const tw_frame_context *context)
{
    tw_vec3 eye = context->uniforms.eye;
    vec2s lens[] = {{{eye.x, eye.z}}, {{eye.x + LENS_STEP, eye.z}}, {{eye.x, eye.z + LENS_STEP}}};
    compute_heights(surface, lens, TW_COUNT(lens), surface->lens_buffer);
    glBindBufferBase(GL_UNIFORM_BUFFER, TW_BLOCK_LENS, surface->lens_buffer);

    int swell_size = context->preset->textures.swell_size;
    tw_gl_compute_texture(surface->swell_program, surface->swell_map, GL_RGBA16F, swell_size, swell_size);
    tw_gl_bind_texture(TW_UNIT_SWELL, surface->swell_map);

    glUseProgram(surface->wavelet_program);
    glBindImageTexture(0, surface->wavelet_maps, 0, GL_TRUE, 0, GL_WRITE_ONLY, GL_RGBA16F);
    tw_gl_dispatch_groups(1, (uint32_t)context->preset->textures.wavelet_size / 4, TW_WAVELET_LAYER_COUNT);
    tw_gl_bind_texture_array(TW_UNIT_WAVELETS, surface->wavelet_maps);
    tw_gl_generate_mipmaps(TW_UNIT_WAVELETS, GL_TEXTURE_2D_ARRAY);
}

void tw_water_surface_read_gauges(tw_water_surface *surface, const tidewire_scene *scene, const tw_frame_water *water,
                                  double *heights)
{
    tidewire_point viewpoint = water->moment.point_of_view;
    double max_distance = scene->has_ripples ? TIDEWIRE_RIPPLE_REACH : MAX_GAUGE_DISTANCE;
    for (uint32_t first = 0; first < scene->gauge_count; first += GAUGE_BATCH_SIZE) {
        uint32_t count = TW_MIN(scene->gauge_count - first, GAUGE_BATCH_SIZE);
        const tidewire_spot *gauges = scene->gauges + first;
        vec2s positions[GAUGE_BATCH_SIZE];
        float results[GAUGE_BATCH_SIZE];
        for (uint32_t i = 0; i < count; i++)
            positions[i] = (vec2s){{(float)(gauges[i].x - water->anchor.x), (float)(gauges[i].z - water->anchor.z)}};
        compute_heights(surface, positions, count, surface->height_buffer);
        glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, count * sizeof *results, results);
        for (uint32_t i = 0; i < count; i++) {
            double distance = fmax(fabs(gauges[i].x - viewpoint.x), fabs(gauges[i].z - viewpoint.z));
            heights[first + i] = distance <= max_distance ? results[i] : NAN;
        }
    }
}
