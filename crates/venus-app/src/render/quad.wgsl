// Colours are blended as they are stored, in sRGB, with premultiplied alpha. So does `Painter`.

@group(0) @binding(0) var atlas: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    // The position within the picture, in texels.
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat, either) source: vec4f,
    @location(2) @interpolate(flat, either) color: vec4f,
}

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) axes: vec4f,
    @location(1) origin: vec2f,
    @location(2) source: vec4u,
    @location(3) color: vec4f,
    @location(4) area: vec4f,
) -> Corner {
    let unit = mix(area.xy, area.zw, vec2f(f32(index & 1u), f32(index >> 1u)));
    return Corner(
        vec4f(origin + axes.xy * unit.x + axes.zw * unit.y, 0.0, 1.0),
        unit * vec2f(source.zw),
        vec4f(source),
        vec4f(color.rgb * color.a, color.a),
    );
}

// Keeps a position inside the picture, so that its neighbours in the atlas never bleed in.
fn in_atlas(texel: vec2f, source: vec4f) -> vec2f {
    return source.xy + max(min(texel, source.zw - 0.5), vec2f(0.5));
}

fn tinted(quad: Corner, sample: vec4f) -> vec4f {
    return quad.color * select(vec4f(1.0), sample, quad.source.z > 0.0);
}

@fragment
fn nearest(quad: Corner) -> @location(0) vec4f {
    return tinted(quad, textureLoad(atlas, vec2i(in_atlas(quad.texel, quad.source)), 0));
}

// Sharp bilinear filtering: a texel is flat, except within one screen pixel of its edge.
@fragment
fn blended(quad: Corner) -> @location(0) vec4f {
    let pixel = clamp(fwidth(quad.texel), vec2f(1e-4), vec2f(1.0));
    let edge = round(quad.texel);
    let texel = edge + clamp((quad.texel - edge) / pixel, vec2f(-0.5), vec2f(0.5));
    let position = in_atlas(texel, quad.source) / vec2f(textureDimensions(atlas));
    return tinted(quad, textureSampleLevel(atlas, bilinear, position, 0.0));
}
