// Samples the tracks that a TrackTexture has uploaded, in any shader stage. Positions and normals are in the world.
#ifndef TRODDEN_INCLUDED
#define TRODDEN_INCLUDED

// Red and green are the low and the high byte of a signed offset, blue is packing, and alpha the trail.
Texture2D<float4> _TroddenTracks;
// A position's texel is its xz times xy, plus zw.
float4 _TroddenMapping;
// The eye's x and z, how far from it there are tracks, and the texture's side.
float4 _TroddenArea;

struct TroddenTracks
{
    // Metres that tracks have raised the surface: negative in a print.
    float offset;
    // How fast that rises along x and z.
    float2 slope;
    // How packed the soil is, and how trodden it looks, from 0 to 1.
    float packing;
    float trail;
};

// The offset, the packing and the trail of a cell.
float3 TroddenCell(int2 cell)
{
    float4 texel = _TroddenTracks.Load(int3(cell & ((int)_TroddenArea.w - 1), 0));
    float2 bytes = round(texel.rg * 255.0);
    float units = bytes.x + 256.0 * (bytes.y < 128.0 ? bytes.y : bytes.y - 256.0);
    return float3(units / 16384.0, texel.ba);
}

// The quadratic B-spline of the nearest 3 x 3 cells, as Ground.Probe has it. Tracks fade over the last eighth of the
// way to the window's edge.
TroddenTracks TroddenSample(float3 position)
{
    float2 away = abs(position.xz - _TroddenArea.xy);
    float fade = saturate(8.0 - 8.0 * max(away.x, away.y) / max(_TroddenArea.z, 1e-9));
    float3 sum = 0.0;
    float2 slope = 0.0;
    if (fade > 0.0)
    {
        float2 at = position.xz * _TroddenMapping.xy + _TroddenMapping.zw;
        int2 first = (int2)floor(at) - 1;
        float2 t = frac(at);
        float2 weights[3] = { 0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t };
        float2 rises[3] = { t - 1.0, 1.0 - 2.0 * t, t };
        [unroll] for (int row = 0; row < 3; row++)
        {
            [unroll] for (int column = 0; column < 3; column++)
            {
                float3 cell = TroddenCell(first + int2(column, row));
                sum += cell * weights[column].x * weights[row].y;
                slope += cell.x * float2(rises[column].x * weights[row].y, weights[column].x * rises[row].y);
            }
        }
    }
    TroddenTracks tracks;
    tracks.offset = fade * sum.x;
    tracks.slope = fade * slope * _TroddenMapping.xy;
    tracks.packing = fade * sum.y;
    tracks.trail = fade * sum.z;
    return tracks;
}

// The terrain's own normal, tilted by the tracks.
float3 TroddenNormal(float3 normal, TroddenTracks tracks)
{
    return normalize(normal - normal.y * float3(tracks.slope.x, 0.0, tracks.slope.y));
}

// For a Custom Function node of Shader Graph, named Trodden.
void Trodden_float(float3 Position, float3 Normal, out float Offset, out float3 TrackNormal, out float Packing,
                   out float Trail)
{
    TroddenTracks tracks = TroddenSample(Position);
    Offset = tracks.offset;
    TrackNormal = TroddenNormal(Normal, tracks);
    Packing = tracks.packing;
    Trail = tracks.trail;
}

#endif
