// Each pair is a position and a normal, and becomes the offset, packing and trail, and the new normal.
#include "../package/Shaders/Trodden.hlsl"

RWStructuredBuffer<float4> pairs;

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float offset, packing, trail;
    float3 normal;
    Trodden_float(pairs[2 * id.x].xyz, pairs[2 * id.x + 1].xyz, offset, normal, packing, trail);
    pairs[2 * id.x] = float4(offset, packing, trail, 0.0);
    pairs[2 * id.x + 1] = float4(normal, 0.0);
}
