// Writes into a buffer: plain copies, and the kernels of a pass over the bricks.
layout(local_size_x = 16, local_size_y = 16) in;

// `draw/buffers.rs` has the layout.
layout(set = 0, binding = 0, rg16ui) uniform uimage2D target;
layout(set = 0, binding = 1, std430) readonly buffer Upload { uint words[]; } upload;

layout(push_constant, std430) uniform Dispatch {
	uint kernel;
	// In words. For a copy: its source, its target and its length. Otherwise where each input starts.
	uint a;
	uint b;
	uint c;
} dispatch;

ivec2 texel_of(uint index) {
	return ivec2(index % ROW_WORDS, index / ROW_WORDS);
}

uint track_buffer_word(uint index) {
	uvec4 halves = imageLoad(target, texel_of(index));
	return halves.x | (halves.y << 16u);
}

void set_track_buffer_word(uint index, uint word) {
	imageStore(target, texel_of(index), uvec4(word & 0xffffu, word >> 16u, 0u, 0u));
}

#define bricks_word(index) upload.words[dispatch.a + index]
#define jobs_word(index) upload.words[dispatch.b + index]
#define host_cells_word(index) upload.words[dispatch.c + index]
// Ticks run on the CPU, so every cell comes from the host.
#define executor_cells_word(index) 0u

TRANSLATED

void main() {
	if (dispatch.kernel == 0u) {
		for (uint i = 256u * gl_WorkGroupID.x + gl_LocalInvocationIndex; i < dispatch.c; i += 256u * gl_NumWorkGroups.x) {
			set_track_buffer_word(dispatch.b + i, upload.words[dispatch.a + i]);
		}
	} else if (dispatch.kernel == 1u) {
		prepare_bricks(gl_WorkGroupID, gl_LocalInvocationIndex);
	} else {
		write_tiles(gl_WorkGroupID, gl_LocalInvocationID);
	}
}
