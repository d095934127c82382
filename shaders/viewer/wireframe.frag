layout(location = 1) uniform vec4 line_colour;
layout(location = 0) out vec4 colour;

void main()
{
    colour =
        vec4(line_colour.rgb, line_colour.a * min(1.0, 8.0 * gl_FragCoord.w)); // fades distant lines, which would merge
}
