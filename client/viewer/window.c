#include "viewer/window.h"

#include "platform/clock.h"

static GLADapiproc load_gl_function(const char *name)
{
    return (GLADapiproc)SDL_GL_GetProcAddress(name);
}

static SDL_GLContext create_context(SDL_Window *window, int major, int minor, int profile)
{
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, major);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, minor);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, profile);
    return SDL_GL_CreateContext(window);
}

static bool create_window(tw_window *window, const tw_viewer_options *options, tw_error *error)
{
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    Uint32 visible_flags =
        SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI | (options->full_screen ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    tw_size size = window->is_offscreen ? (tw_size){16, 16} : options->size;
    window->window =
        SDL_CreateWindow("Tidewire", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size.width, size.height,
                         SDL_WINDOW_OPENGL | (window->is_offscreen ? SDL_WINDOW_HIDDEN : visible_flags));
    if (window->window)
        window->context = create_context(window->window, 4, 3, SDL_GL_CONTEXT_PROFILE_CORE);
    if (window->window && !window->context) // any context, so that the error can report the available version
        window->context = create_context(window->window, 2, 1, 0);
    if (!window->context)
        return tw_fail(error,
                       "the viewer needs OpenGL 4.3, and found no OpenGL at all (%s): install your GPU's driver, or "
                       "libgl1-mesa-dri and libegl1",
                       SDL_GetError());
    return tw_gl_load(load_gl_function, error);
}

static double get_default_fps(const tw_window *window)
{
    SDL_DisplayMode mode;
    if (window->is_offscreen)
        return 60;
    bool is_known =
        SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window->window), &mode) == 0 && mode.refresh_rate;
    double rate = is_known ? mode.refresh_rate : 60;
    // With vsync, the frame limiter must be faster than the display.
    return SDL_GL_SetSwapInterval(1) == 0 ? rate * 1.25 : rate;
}

bool tw_window_open(tw_window *window, const tw_viewer_options *options, tw_error *error)
{
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (options->offscreen)
        SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "offscreen", SDL_HINT_OVERRIDE);
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return tw_fail(error, "cannot open a display: %s (--offscreen needs none)", SDL_GetError());
    window->is_offscreen = strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0;
    if (window->is_offscreen && !options->offscreen)
        tw_log(TW_LOG_WARNING, "display", "there is no display, so drawing off screen: see --seconds and --screenshot");
    if (!create_window(window, options, error))
        return false;
    if (window->is_offscreen) {
        window->target = tw_gl_target_create(options->size.width, options->size.height, GL_RGBA8, 0);
        if (!window->target.is_complete)
            return tw_fail(error, "%s cannot create a render target of %dx%d", tw_gl_get_device_name(),
                           options->size.width, options->size.height);
    } else {
        SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);
    }
    double fps = get_default_fps(window);
    window->frame_seconds = 1 / (options->max_fps > 0 ? options->max_fps : fps);
    return true;
}

void tw_window_close(tw_window *window)
{
    if (window->context)
        SDL_GL_DeleteContext(window->context);
    if (window->window)
        SDL_DestroyWindow(window->window);
    SDL_Quit();
}

bool tw_window_begin_frame(tw_window *window)
{
    if (window->is_offscreen)
        return true;
    SDL_GL_GetDrawableSize(window->window, &window->target.width, &window->target.height);
    window->target.width = TW_MAX(window->target.width, 1);
    window->target.height = TW_MAX(window->target.height, 1);
    return !(SDL_GetWindowFlags(window->window) & SDL_WINDOW_MINIMIZED);
}

void tw_window_present_frame(tw_window *window)
{
    if (window->is_offscreen)
        glFinish(); // otherwise frames would be counted before they are rendered
    else
        SDL_GL_SwapWindow(window->window);
}

void tw_window_wait_for_frame(tw_window *window, double deadline)
{
    tw_sleep_until(fmin(window->next_frame_time, deadline));
    window->next_frame_time = fmax(window->next_frame_time, tw_get_monotonic_time() - 0.002) + window->frame_seconds;
}

bool tw_window_is_full_screen(const tw_window *window)
{
    return SDL_GetWindowFlags(window->window) & SDL_WINDOW_FULLSCREEN;
}

void tw_window_toggle_full_screen(tw_window *window)
{
    SDL_SetWindowFullscreen(window->window, tw_window_is_full_screen(window) ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

float tw_window_get_pixel_density(const tw_window *window)
{
    int width;
    SDL_GetWindowSize(window->window, &width, nullptr);
    return (float)window->target.width / (float)TW_MAX(width, 1);
}
